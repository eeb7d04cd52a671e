package api

import (
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/exp/apidiff"
)

var folders = regexp.MustCompile(`(?:\w[\w.-]*/)+`)

// Incompatible returns what apidiff holds against now, as lines such as "datastore.Open: removed".
func Incompatible(before, now Set) (messages []string) {
	for _, old := range before.Packages {
		i := slices.IndexFunc(now.Packages, func(pkg *types.Package) bool { return pkg.Path() == old.Path() })
		if i < 0 {
			messages = append(messages, old.Path()+": removed")
			continue
		}
		for _, change := range apidiff.Changes(old, now.Packages[i]).Changes {
			if !change.Compatible {
				messages = append(messages, old.Name()+"."+folders.ReplaceAllString(change.Message, ""))
			}
		}
	}
	return messages
}
