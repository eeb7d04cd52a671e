package document

import "strings"

// An item's revision is its document's ETag. But a batch can hold an item only by writing it, since
// the store ignores If-Match on a read (azure-cosmos-dotnet-v3, issue 1581), and that renews the
// ETag. So a check leaves the revision in the stamp, beside a hash of the item. It stands until a
// write replaces the stamp, or another program changes the item.

// KeptMark parts a stamp from the hash and the revision that a check added to it.
const KeptMark = " "

// Revision returns the item's revision and the stamp of its last write. An item that was
// projected does not match its hash, so its revision is the ETag.
func (d Document) Revision() (revision, stamp string) {
	stamp, kept, checked := strings.Cut(d.Stamp, KeptMark)
	if checked {
		if revision, same := strings.CutPrefix(kept, hash(d.Item)+KeptMark); same {
			return revision, stamp
		}
	}
	return d.ETag, stamp
}

// KeepingStamp returns the stamp with which the document keeps its revision under another ETag.
func (d Document) KeepingStamp() string {
	revision, stamp := d.Revision()
	return stamp + KeptMark + hash(d.Item) + KeptMark + revision
}
