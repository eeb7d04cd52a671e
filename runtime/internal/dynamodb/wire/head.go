package wire

import (
	"encoding/binary"
	"math/bits"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// head is a member up to its content, as in `,"status":{"S":"` or `,{"N":"`. The items of a page
// repeat theirs, and these are half of its bytes. One that was seen before is read with a few
// comparisons, and its name is not copied again.
type head struct {
	// words are the text, filled up with zeros. masks have the bits that are text.
	words, masks [headSize / 8]uint64
	name         string
	length       uint8
	kind         driver.Kind
	in           place // the only one where the text is valid
	hidden       bool  // it is the revision's
}

// heads is a hash table, by a head's first bytes. It drops what is too long, or finds no room.
type heads struct {
	slots [256]uint8 // 0, or 1 more than an index of all
	all   []head
}

const (
	headSize = 40
	maxHeads = 128 // Half of the slots stay free, so every search ends.
)

func (hs *heads) reset() {
	if len(hs.all) > 0 {
		clear(hs.slots[:])
		clear(hs.all)
		hs.all = hs.all[:0]
	}
}

func word(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

// firstSlot hashes only the bytes that every head has. That of an element may be as short as `{"S":"`.
func firstSlot(start uint64, in place) uint8 {
	const goldenRatio = 0x9e3779b97f4a7c15
	if in&inArray != 0 {
		start <<= 16
	}
	return uint8(start * goldenRatio >> 56)
}

func (hs *heads) add(text []byte, h head) {
	if len(text) > headSize || len(hs.all) == maxHeads {
		return
	}
	var padded [headSize]byte
	h.length = uint8(copy(padded[:], text))
	for i := range h.words {
		h.words[i], h.masks[i] = word(padded[8*i:]), 1<<(8*max(len(text)-8*i, 0))-1
	}
	slot := firstSlot(h.words[0], h.in)
	for rivals := 0; hs.slots[slot] != 0; slot++ {
		if rivals++; rivals == 8 { // As among the keys of a map that start alike.
			return
		}
	}
	hs.all = append(hs.all, h)
	hs.slots[slot] = uint8(len(hs.all))
}

// Next implements [driver.Reader].
//
// Most of a page is read here: a known head, and then short, plain text, which is checked and copied
// eight bytes at a time. It is one function, since calls would double its cost.
func (r *Reader) Next() (name string, v driver.Value) {
	const textSize = 48
	for r.in != outside && len(r.data)-r.at >= headSize+textSize+2 {
		rest, in := (*[headSize + textSize + 2]byte)(r.data[r.at:]), r.in
		if rest[0] == in.closer() && rest[1] == '}' && in&inItem == 0 {
			r.at += 2
			r.leave()
			return "", driver.Value{}
		}
		var h *head
		for slot := firstSlot(word(rest[:]), in); ; slot++ {
			if r.heads.slots[slot] == 0 {
				return r.anyNext()
			}
			h = &r.heads.all[r.heads.slots[slot]-1]
			if word(rest[0:])&h.masks[0] == h.words[0] && word(rest[8:])&h.masks[1] == h.words[1] && word(rest[16:])&h.masks[2] == h.words[2] && h.in == in &&
				(h.length <= 24 || word(rest[24:])&h.masks[3] == h.words[3] && word(rest[32:])&h.masks[4] == h.words[4]) {
				break
			}
		}
		r.at, r.in = r.at+int(h.length), in&^atStart
		v = driver.Value{}
		if room := r.chunk[len(r.chunk):cap(r.chunk)]; len(room) >= textSize && (h.kind == driver.String || h.kind == driver.Number) {
			from, to := (*[textSize + 2]byte)(rest[h.length:]), (*[textSize]byte)(room)
			n, stops := 0, uint64(0)
			for ; n <= textSize-8 && stops == 0; n += 8 {
				eight := word(from[n:])
				binary.LittleEndian.PutUint64(to[n:], eight)
				stops = jsonwire.Stops(eight)
			}
			if n += bits.TrailingZeros64(stops)/8 - 8; from[n] == '"' && from[n+1] == '}' {
				r.at += n + 2
				if v = driver.StringValue(r.seal(n)); h.kind == driver.Number {
					v = r.number(v.Text())
				}
			}
		}
		if v.Kind() == driver.Absent {
			if v = r.content(h.kind); r.err != nil {
				break
			}
		}
		if !h.hidden {
			return h.name, v
		}
		r.hide(v)
	}
	return r.anyNext()
}

// wrapper reads the start of a wrapper, if that has a usual type and, like all that DynamoDB
// writes, no white space. Otherwise it reads nothing and returns Absent.
func (r *Reader) wrapper() driver.Kind {
	switch {
	case r.accept(`{"S":"`):
		return driver.String
	case r.accept(`{"N":"`):
		return driver.Number
	case r.accept(`{"M":{`):
		return driver.Object
	case r.accept(`{"L":[`):
		return driver.Array
	case r.accept(`{"BOOL":`):
		return driver.Bool
	default:
		return driver.Absent
	}
}
