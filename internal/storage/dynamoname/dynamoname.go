// Package dynamoname gives the names under which fields are stored in DynamoDB.
package dynamoname

import "strings"

// emptyName stands for the empty field name, which DynamoDB refuses. So that no two names
// meet, a name that is already this one and any underscores is stored with one more.
const emptyName = "_dsgen_empty"

// Attribute returns the attribute's name under which a field is stored.
func Attribute(name string) string {
	switch {
	case name == "":
		return emptyName
	case isEmptyNameForm(name):
		return name + "_"
	default:
		return name
	}
}

// Field undoes Attribute.
func Field(stored string) string {
	switch {
	case stored == emptyName:
		return ""
	case isEmptyNameForm(stored):
		return stored[:len(stored)-1]
	default:
		return stored
	}
}

func isEmptyNameForm(name string) bool {
	rest, ok := strings.CutPrefix(name, emptyName)
	return ok && strings.Trim(rest, "_") == ""
}
