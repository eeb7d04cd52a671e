package driver

import "encoding/binary"

// Builder makes an object or an array. The zero Builder is ready for use.
type Builder struct {
	data []byte
	open []int // where the header of each open container starts
}

// Add appends a member to the innermost open container. An element's name is "".
// Names within an object must be distinct. Adding the zero Value does nothing.
func (b *Builder) Add(name string, v Value) {
	if v.kind != Absent {
		b.data = appendMember(b.data, name, v)
	}
}

// Open starts a member of kind Object or Array, which takes all that is added until Close.
func (b *Builder) Open(name string, kind Kind) {
	b.open = append(b.open, len(b.data))
	b.data = appendMember(b.data, name, Value{kind: kind})
}

// Close ends the innermost open container.
func (b *Builder) Close() {
	member := b.data[b.open[len(b.open)-1]:]
	b.open = b.open[:len(b.open)-1]
	nameLength := binary.LittleEndian.Uint32(member[1:])
	binary.LittleEndian.PutUint32(member[5:], uint32(len(member)-memberHeader)-nameLength)
}

// Copy adds what r.Next just returned. For an object or an array it reads on to its end.
func (b *Builder) Copy(name string, v Value, r Reader) {
	for depth := len(b.open); ; name, v = r.Next() {
		switch {
		case v.isContainer():
			b.Open(name, v.kind)
		case v.kind != Absent:
			b.Add(name, v)
		case len(b.open) > depth:
			b.Close()
		}
		if len(b.open) == depth {
			return
		}
	}
}

// Finish returns all that was added as one Object or Array, and empties the Builder.
func (b *Builder) Finish(kind Kind) Value {
	v := Value{kind, string(b.data)}
	b.data, b.open = b.data[:0], b.open[:0]
	return v
}
