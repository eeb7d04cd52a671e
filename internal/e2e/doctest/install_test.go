package doctest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gomodule "golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const version = "v0.1.0"

func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, content, 0o666))
}

// In empty modules, with no way to reach the checkout or the network, this does what the README and the tutorial say.
func TestFollowingTheManual(t *testing.T) {
	// The dependencies are served from this machine's module cache, which is laid out as a proxy is.
	run(t, root, nil, "go", "mod", "download")
	run(t, root, nil, "go", "mod", "tidy", "-diff") // It fetches what the tutorial's go mod tidy needs as well.
	dependencies := "file://" + run(t, root, nil, "go", "env", "GOMODCACHE") + "/cache/download"
	repository, proxy, moduleCache := publish(t)
	fromZip := []string{"GOPROXY=file://" + proxy + "," + dependencies, "GONOPROXY=none"}
	fromGit := []string{
		"GOPROXY=" + dependencies, "GONOPROXY=" + module, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}
	for _, c := range []struct {
		name   string
		env    []string
		follow func(*testing.T, []string)
	}{
		{"the README, from a module zip", fromZip, followREADME},
		{"the README, from a git URL", fromGit, followREADME},
		{"the tutorial", fromZip, followTutorial},
	} {
		t.Run(c.name, func(t *testing.T) {
			// One place for the module cache lets each run reuse what the first compiled.
			must(t, os.RemoveAll(moduleCache))
			c.follow(t, append(c.env, "GOMODCACHE="+moduleCache, "GOFLAGS=-modcacherw -buildvcs=false", "GOSUMDB=off", "GOWORK=off"))
		})
	}
}

func followREADME(t *testing.T, env []string) {
	readme, app := read(t, "README.md")["README.md"], t.TempDir()
	snippets := blocks(readme, "go")
	program := snippets[slices.IndexFunc(snippets, func(s string) bool { return strings.HasPrefix(s, "package main") })]
	run(t, app, env, "go", "mod", "init", "myapp")
	for line := range strings.Lines(blocks(readme, "sh")[0]) {
		run(t, app, env, strings.Fields(line)...)
	}
	write(t, filepath.Join(app, "main.go"), []byte(program))
	if got := run(t, app, env, "go", "run", "."); got != "o1 1999" {
		t.Errorf("the program printed %q", got)
	}
	run(t, app, env, "go", "generate", "./...")
	run(t, app, env, "go", "tool", "celerity-dsgen", "gen", "--check")

	goMod, err := os.ReadFile(filepath.Join(app, "go.mod"))
	must(t, err)
	t.Logf("go.mod requires %d modules:\n%s", bytes.Count(goMod, []byte("// indirect")), goMod)
	for _, sdk := range []string{"aws", "jackc", "google.golang.org", "cloud.google.com", "Azure", "opentelemetry"} {
		if bytes.Contains(goMod, []byte(sdk)) {
			t.Errorf("the tool brought in a module of %s", sdk)
		}
	}
}

// publish releases the work tree twice: as a tagged git repository, and as a module proxy's files.
func publish(t *testing.T) (repository, proxy, moduleCache string) {
	t.Helper()
	dir := t.TempDir()
	repository, proxy = filepath.Join(dir, "repository"), filepath.Join(dir, "proxy")
	files := filepath.Join(proxy, module, "@v")
	release := gomodule.Version{Path: module, Version: version}
	source, err := filepath.Abs(root)
	must(t, err)

	var archive bytes.Buffer
	must(t, zip.CreateFromDir(&archive, release, source))
	write(t, filepath.Join(files, version+".zip"), archive.Bytes())
	write(t, filepath.Join(files, version+".mod"), []byte(read(t, "go.mod")["go.mod"]))
	write(t, filepath.Join(files, version+".info"), fmt.Appendf(nil, `{"Version": %q}`, version))
	write(t, filepath.Join(files, "list"), []byte(version+"\n"))

	must(t, zip.Unzip(repository, release, filepath.Join(files, version+".zip")))
	// In a linked work tree .git is a file, which the zip keeps. It would lead git to the developer's own repository.
	must(t, os.RemoveAll(filepath.Join(repository, ".git")))
	for _, command := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m release", "tag " + version} {
		run(t, repository, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}, append([]string{"git"}, strings.Fields(command)...)...)
	}
	return repository, proxy, filepath.Join(dir, "modules")
}
