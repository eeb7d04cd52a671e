package blueprint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/bplang"
	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/internal/textfile"
)

type parser func(file, text string, problems *diag.List) *tree.Node

var parsers = map[string]parser{
	".yaml": tree.ParseYAML, ".yml": tree.ParseYAML,
	".jsonc": tree.ParseJSONC, ".json": tree.ParseJSONC,
	".bp": bplang.Parse, ".blueprint": bplang.Parse,
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// readBlueprint returns a blueprint's top level, or nil after reporting why not.
// from is the place that names the file.
func (l *loader) readBlueprint(path string, from diag.Pos) *tree.Node {
	parse := parsers[extension(path)]
	if parse == nil {
		l.problems.Errorf(from, "cannot tell the format of %s; a blueprint's name ends in .bp, .blueprint, .yaml, .yml, .jsonc or .json", path)
		return nil
	}
	root := l.read(path, "blueprint", from, parse)
	if root != nil && root.Kind != tree.Map {
		l.problems.Errorf(root.Pos, "a blueprint must be a map with version and resources, but this file is %s", root.Describe())
		return nil
	}
	return root
}

// readSchema returns the content of a schema file, or nil after reporting why not.
func (l *loader) readSchema(path string, from diag.Pos) *tree.Node {
	parse := tree.ParseYAML
	if slices.Contains([]string{".json", ".jsonc"}, extension(path)) {
		parse = tree.ParseJSONC
	}
	_, again := l.files[path]
	root := l.read(path, "schema file", from, parse)
	// The first use of a file is paid for by its being written.
	if root != nil && again && !l.spend(weigh(root), from) {
		return nil
	}
	return root
}

func (l *loader) read(path, what string, from diag.Pos, parse parser) *tree.Node {
	if root, ok := l.files[path]; ok {
		return root
	}
	text, err := textfile.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && from.Line == 0:
		l.problems.Errorf(from, "this %s does not exist; %s", what, l.missingFileMend(path))
		return nil
	case errors.Is(err, fs.ErrNotExist):
		l.problems.Errorf(from, "the %s %s does not exist; %s", what, path, l.missingFileMend(path))
		return nil
	case err != nil:
		l.problems.Errorf(from, "cannot read the %s %s: %v", what, path, err)
		return nil
	}

	var root *tree.Node
	if offset := textfile.FirstInvalid(text); offset >= 0 && text[offset] == 0 {
		l.problems.Errorf(tree.NewLocator(path, text).At(offset), "text cannot hold a NUL byte; remove it, or save the file with the encoding UTF-8")
	} else if offset >= 0 {
		l.problems.Errorf(tree.NewLocator(path, text).At(offset), "this is not UTF-8 text; save the file with the encoding UTF-8")
	} else if root = parse(path, text, &l.problems); root.Is(tree.Null) {
		l.problems.Errorf(diag.Pos{File: path}, "this %s is empty", what)
		root = nil
	}
	l.files[path] = root
	return root
}

func (l *loader) missingFileMend(path string) string {
	// A folder that cannot be listed has no names to suggest.
	entries, _ := os.ReadDir(filepath.Dir(path))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return l.problems.Suggest(filepath.Base(path), slices.Values(names), "check the path")
}

// beside resolves a path that is written in file.
func beside(file, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(file), path)
}
