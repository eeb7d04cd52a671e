package generator

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/schema"
)

// owner is the part of a blueprint that a Go name comes from.
type owner struct {
	what string // such as: the field "userId"
	pos  schema.Pos
	mend string // how to give it another Go name
}

func fieldOwner(f *schema.Field) owner {
	return owner{fmt.Sprintf("the field %q", f.Name.Value), f.Name.Pos, "give the field another Go name with a tag such as go:name=Other"}
}

// scope holds Go names that must differ: those of a package, or of one struct.
type scope map[string]owner

// claim takes an exported name, or reports who has it. Nothing is renamed to make room,
// because adding a field must never rename another.
func (p *planner) claim(in scope, name string, by owner) string {
	first, taken := in[name]
	if !taken {
		in[name] = by
		return name
	}
	// Two things that clash do so in each name that is made from theirs. Once says it.
	if pair := [2]schema.Pos{first.pos, by.pos}; !p.clashes[pair] {
		p.clashes[pair] = true
		d := p.errorf(by.pos, "%s and %s both need the Go name %s; %s", by.what, first.what, name, by.mend)
		if first.pos != (schema.Pos{}) {
			d.Notes = []schema.Note{{Pos: first.pos, Message: first.what + " is here"}}
		}
	}
	return name
}

// free takes a name that later releases added. Users' names were there first, so it gives way
// with trailing underscores.
func (in scope) free(name string) string {
	for _, taken := in[name]; taken; _, taken = in[name] {
		name += "_"
	}
	in[name] = owner{what: "generated code"}
	return name
}

// nameLater sets a package-level name of that kind, once all others are known.
func (p *planner) nameLater(target *string, name string) {
	p.later = append(p.later, func() { *target = p.exported.free(name) })
}

// methodName returns such a name for a method that some structs all have.
func methodName(name string, objects ...*object) string {
	fields := scope{}
	for _, o := range objects {
		for _, f := range o.fields {
			fields[f.name] = owner{}
		}
	}
	return fields.free(name)
}

// private returns a package-level name that no application depends on, so it may be numbered.
func (p *planner) private(name string) string {
	return numbered(p.privateNames, name, "")
}

// numbered returns name, with the first number after it that makes it unused.
func numbered(used map[string]int, name, separator string) string {
	unique := name
	for used[unique] > 0 {
		used[name]++
		unique = name + separator + strconv.Itoa(used[name])
	}
	used[unique]++
	return unique
}

const (
	clientFile = "client"
	fileSuffix = ".gen.go"
)

var (
	notInFileName = regexp.MustCompile(`[^a-z0-9]+`)
	// Windows keeps these names for devices, so a Go module may not hold such a file.
	deviceName = regexp.MustCompile(`^(aux|con|nul|prn|(com|lpt)\d)$`)
)

// fileName joins words with hyphens, since Go reads _test or _js as a build constraint.
func (p *planner) fileName(repository string) string {
	const maxLength = 100
	name := notInFileName.ReplaceAllString(strings.ToLower(strings.Join(words(repository), "-")), "-")
	name = strings.Trim(name[:min(len(name), maxLength)], "-")
	if name == "" || name == clientFile || deviceName.MatchString(name) {
		name = strings.TrimPrefix(name+"-datastore", "-")
	}
	return numbered(p.fileNames, name, "-") + fileSuffix
}
