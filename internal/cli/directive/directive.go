// Package directive finds the //go:generate lines that run one command of a program, and
// splits them into words by the rules of "go help generate".
package directive

import (
	"errors"
	"fmt"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
)

// Line is one //go:generate line.
type Line struct {
	File   string
	Number int
	// Package is what go generate would put in $GOPACKAGE.
	Package string
	// Args are the words after the command's name.
	Args []string
	// Wrapped says that the command is inside one word, as with sh -c, so Args are not known.
	Wrapped bool
}

func (l Line) String() string { return fmt.Sprintf("%s:%d", l.File, l.Number) }

// Find returns the lines that "go generate ./..." would run from a module's root.
func Find(root, program, command string) (lines []Line, err error) {
	context := build.Default
	context.BuildTags = append(slices.Clip(context.BuildTags), "generate")
	ignored := ignoredFolders(root)
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch {
		case errors.Is(err, fs.ErrPermission) && name != ".":
			return fs.SkipDir // Such as a database container's volume.
		case err != nil || name == ".":
			return err
		case entry.IsDir() && !holdsPackages(path, name, ignored):
			return fs.SkipDir
		case entry.IsDir() || !strings.HasSuffix(name, ".go"):
			return nil
		}
		if built, _ := context.MatchFile(filepath.Split(path)); !built {
			return nil
		}
		found, err := inFile(path, program, command)
		lines = append(lines, found...)
		return err
	})
	return lines, err
}

// ignoredFolders returns the paths of go.mod's ignore lines. A go.mod that is faulty is for Go to report.
func ignoredFolders(root string) (paths []string) {
	content, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	if file, err := modfile.ParseLax("go.mod", content, nil); err == nil {
		for _, ignore := range file.Ignore {
			paths = append(paths, strings.TrimSuffix(ignore.Path, "/"))
		}
	}
	return paths
}

// holdsPackages reports whether the pattern ./... enters a folder, whose name is from the module's root.
func holdsPackages(path, name string, ignored []string) bool {
	base := filepath.Base(path)
	if base[0] == '.' || base[0] == '_' || base == "testdata" || base == "vendor" {
		return false
	}
	if _, err := os.Stat(filepath.Join(path, "go.mod")); err == nil {
		return false
	}
	return !slices.ContainsFunc(ignored, func(pattern string) bool { return pattern == "./"+name || strings.HasSuffix("/"+name, "/"+pattern) })
}

func inFile(path, program, command string) (lines []Line, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", content, parser.PackageClauseOnly)
	if err != nil {
		return nil, nil // go generate passes over such a file too.
	}
	line, aliases := Line{File: path, Package: file.Name.Name}, map[string][]string{}
	for text := range strings.Lines(string(content)) {
		line.Number++
		rest, found := strings.CutPrefix(strings.TrimRight(text, "\r\n"), "//go:generate")
		if !found || rest == "" || !strings.ContainsAny(rest[:1], blanks) {
			continue
		}
		words, ok := split(rest)
		if !ok && strings.Contains(rest, program) {
			return nil, fmt.Errorf("%s: a quoted word of this //go:generate line is malformed", line)
		}
		if len(words) > 0 && aliases[words[0]] != nil {
			words = slices.Concat(aliases[words[0]], words[1:])
		}
		for i := range words {
			words[i] = os.Expand(words[i], line.variable)
		}
		if len(words) > 2 && words[0] == "-command" {
			aliases[words[1]] = words[2:]
		} else if call, runs := line.call(words, program, command); runs {
			lines = append(lines, call)
		}
	}
	return lines, nil
}

// call finds the command among a line's words, whether go tool, go run or a path starts it.
func (l Line) call(words []string, program, command string) (Line, bool) {
	for i, word := range words {
		_, after, named := strings.Cut(word, program)
		switch {
		case !named:
		case i+1 < len(words) && words[i+1] == command:
			l.Args = words[i+2:]
			return l, true
		case slices.Contains(strings.Fields(after), command):
			l.Wrapped = true
			return l, true
		}
	}
	return l, false
}

func (l Line) variable(name string) string {
	switch name {
	case "DOLLAR":
		return "$"
	case "GOPACKAGE":
		return l.Package
	case "GOFILE":
		return filepath.Base(l.File)
	case "GOLINE":
		return strconv.Itoa(l.Number)
	case "GOOS":
		return build.Default.GOOS
	case "GOARCH":
		return build.Default.GOARCH
	case "PWD":
		dir, _ := filepath.Abs(filepath.Dir(l.File)) // Without it, the blueprint is reported missing.
		return dir
	default:
		return os.Getenv(name)
	}
}

const blanks = " \t"

func split(text string) (words []string, ok bool) {
	for text = strings.TrimLeft(text, blanks); text != ""; text = strings.TrimLeft(text, blanks) {
		end := strings.IndexAny(text+" ", blanks)
		word := text[:end]
		if text[0] == '"' {
			quoted, err := strconv.QuotedPrefix(text)
			if end = len(quoted); err != nil || end < len(text) && !strings.ContainsAny(text[end:end+1], blanks) {
				return nil, false
			}
			word, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it.
		}
		words, text = append(words, word), text[end:]
	}
	return words, true
}

// Word spells text as one word of a line.
func Word(text string) string {
	text = strings.ReplaceAll(text, "$", "${DOLLAR}")
	if quoted := strconv.Quote(text); strings.Contains(text, " ") || quoted != `"`+text+`"` {
		return quoted
	}
	return text
}
