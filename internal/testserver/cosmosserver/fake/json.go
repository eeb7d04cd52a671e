package fake

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// appendJSON writes what encoding/json read, so every number has been through a double
// (concepts-limits.md). Neither the spelling of a number nor the order of members is
// promised (nosql/query/constants.md), so numbers get 17 digits and members are sorted.
func appendJSON(b []byte, v any) []byte {
	switch v := v.(type) {
	case float64:
		return strconv.AppendFloat(b, v, 'G', 17, 64)
	case string:
		return appendString(b, v)
	case []any:
		b = append(b, '[')
		for i, element := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendJSON(b, element)
		}
		return append(b, ']')
	case object:
		b = append(b, '{')
		for i, name := range slices.Sorted(maps.Keys(v)) {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendJSON(append(appendString(b, name), ':'), v[name])
		}
		return append(b, '}')
	default:
		text, _ := json.Marshal(v) // The fake's own values all have a JSON form.
		return append(b, text...)
	}
}

func appendString(b []byte, s string) []byte {
	for i := range len(s) {
		if s[i] < ' ' || s[i] == '"' || s[i] == '\\' {
			text, _ := json.Marshal(s) // Every string has a JSON form.
			return append(b, text...)
		}
	}
	return append(append(append(b, '"'), s...), '"')
}

// convert reads v, which encoding/json made, into a struct.
func convert(v, into any) error { return json.Unmarshal(appendJSON(nil, v), into) }
