package typed

import (
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// site makes the conditions and updates of one field that holds a V.
type site[V any] struct {
	place Place
	codec Codec[V]
}

func (s site[V]) test(op driver.Operator, values ...V) engine.Condition {
	var operands [2]engine.Operand
	for i, v := range values {
		operands[i] = s.codec.operand(s.place.path, v)
	}
	return engine.Compare(op, s.place.path, operands[:]...)
}

func (s site[V]) in(values []V) engine.Condition {
	return engine.Combine(driver.Or, len(values), func(i int) engine.Condition { return s.test(driver.Eq, values[i]) })
}

func (s site[V]) set(v V) engine.Update {
	return s.update(driver.Set, s.codec.operand(s.place.path, v))
}

func (s site[V]) setNull() engine.Update {
	return s.update(driver.Set, engine.Operand{Value: driver.NullValue()})
}

func (s site[V]) remove() engine.Update { return s.update(driver.Remove, engine.Operand{}) }

func (s site[V]) update(kind driver.UpdateKind, operand engine.Operand) engine.Update {
	return engine.NewUpdate(driver.Update{Kind: kind, Path: s.place.path, Unsure: s.place.unsure}, operand)
}

func (s site[V]) increment(by V, nullable bool) engine.Update {
	_, integer := any(by).(int64)
	u := driver.Update{Kind: driver.Increment, Path: s.place.path, Integer: integer, Unsure: s.place.unsure || nullable}
	return engine.NewUpdate(u, s.codec.operand(s.place.path, by))
}
