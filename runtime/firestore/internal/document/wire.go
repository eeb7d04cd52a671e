package document

import "google.golang.org/protobuf/encoding/protowire"

// The tags of the fields that are read: a field's number, and its wire type in the low three bits.
const (
	varint  = uint64(protowire.VarintType)
	fixed64 = uint64(protowire.Fixed64Type)
	sized   = uint64(protowire.BytesType)
	fixed32 = uint64(protowire.Fixed32Type)

	documentName    = 1<<3 | sized
	documentField   = 2<<3 | sized
	documentUpdated = 4<<3 | sized

	timeSeconds = 1<<3 | varint
	timeNanos   = 2<<3 | varint

	entryKey   = 1<<3 | sized
	entryValue = 2<<3 | sized

	// containerMember is an element of an ArrayValue, or an entry of a MapValue.
	containerMember = 1<<3 | sized

	valueBoolean = 1<<3 | varint
	valueInteger = 2<<3 | varint
	valueDouble  = 3<<3 | fixed64
	valueMap     = 6<<3 | sized
	valueArray   = 9<<3 | sized
	valueNull    = 11<<3 | varint
	valueString  = 17<<3 | sized
)

// cutVarint is protowire's ConsumeVarint for a string, whose parts can be handed out without a copy.
func cutVarint(s string) (n uint64, rest string, ok bool) {
	for i := 0; i < len(s) && i < 10; i++ {
		if n |= uint64(s[i]&0x7f) << (7 * i); s[i] < 0x80 {
			return n, s[i+1:], true
		}
	}
	return 0, "", false
}

// cut returns the first field of a message, which has either a number or data.
// If there is none, or it is malformed, the tag is 0 and nothing is left.
func (r *Reader) cut(message string) (tag, number uint64, data, rest string) {
	// Nearly every field has a short tag and a short length.
	if len(message) >= 2 && message[0]&0x87 == byte(sized) && message[1] < 0x80 {
		if end := 2 + int(message[1]); end <= len(message) {
			return uint64(message[0]), 0, message[2:end], message[end:]
		}
	}
	if message == "" {
		return 0, 0, "", ""
	}
	tag, rest, ok := cutVarint(message)
	switch wireType := tag & 7; {
	case !ok:
	case wireType == varint:
		if number, rest, ok = cutVarint(rest); ok {
			return tag, number, "", rest
		}
	case wireType == sized:
		if number, rest, ok = cutVarint(rest); ok && number <= uint64(len(rest)) {
			return tag, 0, rest[:number], rest[number:]
		}
	case wireType == fixed64 && len(rest) >= 8:
		for i := range 8 {
			number |= uint64(rest[i]) << (8 * i)
		}
		return tag, number, "", rest[8:]
	case wireType == fixed32 && len(rest) >= 4:
		return tag, 0, rest[:4], rest[4:]
	}
	r.err = errMalformed
	return 0, 0, "", ""
}

// entry returns the key and the Value message of a map's entry.
func (r *Reader) entry(message string) (key, value string) {
	for message != "" {
		tag, _, data, rest := r.cut(message)
		switch message = rest; tag {
		case entryKey:
			key = data
		case entryValue:
			value = data
		}
	}
	return key, value
}
