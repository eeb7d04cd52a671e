package firestore

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
)

// receiptLife is the contract's 24 hours, and one more for a clock that is behind.
const receiptLife = 25 * time.Hour

const digestField = "digest"

var errAlreadyApplied = errors.New("the receipt was recorded before")

// receiptName is a hash, which spreads the writes however the application makes its keys.
// The id of a partition has no slash, so no two pairs give the same text.
func (c *change) receiptName() string {
	sum := sha256.Sum256([]byte(c.partition + "/" + c.receipt.Key))
	return c.root + "/" + firestoreindex.Receipts(c.schema.Name) + "/" + hex.EncodeToString(sum[:])
}

// checkReceipt returns nil if the receipt was not among the documents read.
func (c *change) checkReceipt() error {
	switch recorded, ok := c.stored[c.receiptName()]; {
	case !ok:
		return nil
	case recorded.Fields.Field(digestField).Text() == c.receipt.Digest:
		return errAlreadyApplied
	default:
		return driver.ErrKeyReused
	}
}

func (c *change) recordReceipt() *pb.Write {
	return &pb.Write{CurrentDocument: exists(false), Operation: &pb.Write_Update{Update: &pb.Document{
		Name: c.receiptName(),
		Fields: map[string]*pb.Value{
			digestField:                document.String(c.receipt.Digest),
			firestoreindex.ExpiryField: timestamp(time.Now().Add(receiptLife).Unix()),
		},
	}}}
}
