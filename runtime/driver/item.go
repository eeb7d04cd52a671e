package driver

// Item is a stored item held whole, for a driver that must evaluate or keep it.
type Item struct {
	// Fields is an object, or the zero Value if there is no item.
	Fields Value
	// Revision and Stamp are those of [Reader.Revision].
	Revision, Stamp string
}

// ReadItem consumes a Reader.
func ReadItem(r Reader) (Item, error) {
	var b Builder
	for name, v := r.Next(); v.kind != Absent; name, v = r.Next() {
		b.Copy(name, v, r)
	}
	if err := r.Err(); err != nil {
		return Item{}, err
	}
	revision, stamp := r.Revision()
	return Item{b.Finish(Object), revision, stamp}, nil
}

// ItemReader is a [Reader] of an [Item].
type ItemReader struct {
	item  Item
	rest  string   // the unread members of the innermost open container
	outer []string // the same for those around it
}

// Reset starts reading another item.
func (r *ItemReader) Reset(item Item) {
	r.item = item
	r.Rewind()
}

// Next implements [Reader].
func (r *ItemReader) Next() (name string, v Value) {
	if r.rest == "" {
		if last := len(r.outer) - 1; last >= 0 {
			r.rest, r.outer = r.outer[last], r.outer[:last]
		}
		return "", Value{}
	}
	name, v, r.rest = cutMember(r.rest)
	if v.isContainer() {
		r.outer = append(r.outer, r.rest)
		r.rest, v.data = v.data, ""
	}
	return name, v
}

// Rewind implements [Reader].
func (r *ItemReader) Rewind() { r.rest, r.outer = r.item.Fields.data, r.outer[:0] }

// Revision implements [Reader].
func (r *ItemReader) Revision() (revision, stamp string) { return r.item.Revision, r.item.Stamp }

// Err implements [Reader]. An Item is never malformed.
func (*ItemReader) Err() error { return nil }
