package doctest

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheArchitectureShowsEveryPackage(t *testing.T) {
	const page = "docs/architecture.md"
	shown := map[string]bool{}
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]*)").FindAllStringSubmatch(read(t, page)[page], -1) {
		names := regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[1], -1)
		for _, name := range names {
			if strings.HasPrefix(name[1], "/") {
				name[1] = names[0][1] + name[1]
			}
			shown[name[1]] = true
		}
	}
	for path := range strings.FieldsSeq(run(t, root, nil, "go", "list", "./...")) {
		if path = strings.TrimPrefix(path, module+"/"); !shown[path] && !strings.HasPrefix(path, "examples/") {
			t.Errorf("%s does not show %s", page, path)
		}
	}
}
