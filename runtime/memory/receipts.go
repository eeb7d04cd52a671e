package memory

import (
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

const receiptLife = 24 * time.Hour

// receipts remembers the atomic writes that must not be applied again.
type receipts struct {
	digests map[receiptID]string
	// queue is in the order recorded, so the old ones are at its front.
	queue []recorded
}

type receiptID struct {
	partition driver.Value
	key       string
}

type recorded struct {
	id receiptID
	at time.Time
}

// check forgets old receipts, and reports whether this one's key is among the rest.
func (rs *receipts) check(now time.Time, partition driver.Value, r *driver.Receipt) (seen bool, err error) {
	for ; len(rs.queue) > 0 && now.Sub(rs.queue[0].at) > receiptLife; rs.queue = rs.queue[1:] {
		delete(rs.digests, rs.queue[0].id)
	}
	digest, seen := rs.digests[receiptID{partition, r.Key}]
	if seen && digest != r.Digest {
		return true, driver.ErrKeyReused
	}
	return seen, nil
}

func (rs *receipts) add(now time.Time, partition driver.Value, r *driver.Receipt) {
	if rs.digests == nil {
		rs.digests = map[receiptID]string{}
	}
	id := receiptID{partition.Clone(), r.Key}
	rs.digests[id] = r.Digest
	rs.queue = append(rs.queue, recorded{id, now})
}
