package typed

import "github.com/celerity-dsgen/dsgen/runtime/driver"

// addSet writes the set of the n values that encode writes, unless n is 0.
func (w *Writer) addSet(n int, encode func(i int)) {
	if n == 0 {
		return
	}
	w.made++
	w.members = make([]driver.Value, 0, n)
	w.open = append(w.open, writing{})
	for i := range n {
		w.innermost().index = i
		encode(i)
	}
	members := w.members
	w.open, w.members = w.open[:len(w.open)-1], nil
	w.addSchemaless(driver.SetValue(members...), nil)
}

// eachMember makes each member of the current set or array the current value in turn, and calls read.
func (r *Reader) eachMember(read func()) {
	members, isSet := r.value.Set()
	if !isSet {
		if r.isNilJSON() || !r.is(driver.Array) {
			return
		}
		members = r.whole()
	}
	r.enter()
	for _, member := range members.All() {
		if r.value = member; isContainer(member) {
			r.fail("a set cannot hold an " + member.Kind().String())
		} else {
			read()
		}
		r.innermost().index++
	}
	r.value = driver.Value{}
	r.end()
}
