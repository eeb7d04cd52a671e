package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// What recordReceipt raises when it finds a receipt.
const (
	sameDigest  = "an atomic write was already applied"
	sameHere    = "an atomic write was already applied on this server"
	otherDigest = "an idempotency key was reused"
)

const receiptKeys = "partition_key, idempotency_key"

// recordReceipt comes first in an atomic write. It waits for a rival with the same key to
// commit or roll back, and stops the pipeline if there is a receipt by then.
func (t *table) recordReceipt(partition driver.Value, r *driver.Receipt) *statement {
	s := t.newStatement()
	s.sql = "INSERT INTO " + pgddl.Quote(pgddl.ReceiptsName(t.schema)) + " AS r (" + receiptKeys + ", digest, created_at) " +
		"VALUES (" + s.scalar(partition) + ", " + s.text(r.Key) + ", " + s.text(r.Digest) + ", clock_timestamp()) " +
		"ON CONFLICT (" + receiptKeys + ") DO UPDATE SET digest = celerity_refuse(" +
		"CASE WHEN r.digest <> excluded.digest THEN '" + otherDigest + "' " +
		"WHEN " + hasStandby + " THEN '" + sameHere + "' ELSE '" + sameDigest + "' END)"
	return s
}

var errReceiptGone = errors.New("its receipt has gone")

// confirmReceipt waits until the standby has a receipt that was found. The caller's own
// transaction needs no such call: it has locked the receipt, so its commit waits.
func (t *table) confirmReceipt(ctx context.Context, partition driver.Value, r *driver.Receipt) error {
	s := t.newStatement()
	s.sql = "SELECT '' FROM " + pgddl.Quote(pgddl.ReceiptsName(t.schema)) + " WHERE (" + receiptKeys + ", digest) = (" +
		s.scalar(partition) + ", " + s.text(r.Key) + ", " + s.text(r.Digest) + ")"
	err := t.session.run(ctx, repeatable, func(c conn) error {
		_, err := sendWith(ctx, c, []*statement{s}, func(rows pgx.Rows) error {
			_, found, err := readNote(rows)
			if err == nil && !found {
				return errReceiptGone
			}
			return err
		}, awaitStandby)
		return err
	})
	if err != nil {
		return fmt.Errorf("%w: the write was applied, but the standby may lack it: %w", driver.ErrOutcomeUnknown, err)
	}
	return nil
}

// clearReceiptsSQL removes old receipts faster than writes add new ones. The hour beyond the
// promised day is for the time between recording a receipt and committing it.
//
// Above READ COMMITTED, two transactions that clear the same receipts cannot both commit,
// so there only an occasional write does it.
func (t *table) clearReceiptsSQL() string {
	return deleteSome(pgddl.Quote(pgddl.ReceiptsName(t.schema)), receiptKeys,
		"created_at < now() - interval '25 hours' "+
			"AND (SELECT current_setting('transaction_isolation') = 'read committed' OR random() < 0.03) "+
			"ORDER BY created_at LIMIT 100")
}
