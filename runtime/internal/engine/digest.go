package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// canonical spells values, conditions and writes as bytes that differ whenever they do.
// Receipts and cursors outlive a release, so this spelling must not change.
type canonical []byte

func (c canonical) number(n int) canonical { return binary.AppendUvarint(c, uint64(n)) }

func (c canonical) text(s string) canonical { return append(c.number(len(s)), s...) }

func (c canonical) flag(b bool) canonical {
	if b {
		return append(c, 1)
	}
	return append(c, 0)
}

func (c canonical) path(path driver.Path) canonical {
	c = c.number(len(path))
	for _, name := range path {
		c = c.text(name)
	}
	return c
}

func (c canonical) value(v driver.Value) canonical {
	c = append(c, byte(v.Kind()))
	switch v.Kind() {
	case driver.Array, driver.Object:
		for name, member := range v.All() {
			c = c.value(member).text(name)
		}
		return append(c, byte(driver.Absent))
	case driver.Opaque:
		store, data, _ := v.Opaque()
		return c.text(store).text(data)
	case driver.Absent, driver.Null, driver.Bool, driver.Number, driver.String:
		fallthrough
	default:
		return c.text(v.Text())
	}
}

func (c canonical) condition(node driver.Condition) canonical {
	c = append(c, byte(node.Op)).path(node.Path).value(node.Value).value(node.High).number(len(node.Terms))
	for _, term := range node.Terms {
		c = c.condition(term)
	}
	return c
}

// digest identifies writes, their stamps apart.
func digest(writes []driver.Write) string {
	var c canonical
	for _, w := range writes {
		c = append(c, byte(w.Kind)).value(w.Key.Partition).value(w.Key.Sort).value(w.Item).number(len(w.Updates))
		for _, u := range w.Updates {
			c = append(c, byte(u.Kind)).path(u.Path).value(u.Value)
		}
		c = c.flag(w.Guard.Exists).flag(w.Guard.NotExists).flag(w.Guard.Unchanged).text(w.Guard.Revision).condition(w.Guard.If)
	}
	sum := sha256.Sum256(c)
	return hex.EncodeToString(sum[:])
}

// digestAcross identifies writes and their tables, in any order.
func digestAcross(tables []driver.Schema, writes []driver.Write) string {
	each := make([]string, len(writes))
	for i := range writes {
		each[i] = string(canonical{}.text(tables[i].Name).text(digest(writes[i : i+1])))
	}
	slices.Sort(each)
	sum := sha256.Sum256([]byte(strings.Join(each, "")))
	return hex.EncodeToString(sum[:])
}

// sortMembers orders the writes' updates and the members of their objects, so that a resend
// is the same write even if it was built from a map, or by a schema in another order.
func sortMembers(writes []driver.Write) {
	for i := range writes {
		w := &writes[i]
		w.Item, w.Updates = sorted(w.Item), slices.Clone(w.Updates)
		slices.SortFunc(w.Updates, func(a, b driver.Update) int { return slices.Compare(a.Path, b.Path) })
		for j := range w.Updates {
			w.Updates[j].Value = sorted(w.Updates[j].Value)
		}
	}
}

func sorted(v driver.Value) driver.Value {
	var members []schemaless.Member
	for name, member := range v.All() {
		members = append(members, schemaless.Member{Name: name, Value: sorted(member)})
	}
	if members == nil {
		return v
	}
	if v.Kind() == driver.Object {
		schemaless.SortMembers(members)
	}
	var b driver.Builder
	for _, member := range members {
		b.Add(member.Name, member.Value)
	}
	return b.Finish(v.Kind())
}
