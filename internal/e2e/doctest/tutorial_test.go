package doctest

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
)

const tutorial = "docs/tutorial.md"

// step matches a block of code, and the file that the sentence before it may end with.
var step = regexp.MustCompile("(?ms)(?:`([^`\n]+)`:\n\n)?^```(\\w+)\n(.*?)^```$")

// A learner does what the tutorial's blocks say.
type learner struct {
	*testing.T
	dir, address string
	env          []string
	// stop ends the service in the second terminal.
	stop func()
}

// followTutorial changes nothing in the page but the service's port and the database's URL.
func followTutorial(t *testing.T, env []string) {
	server, err := pgserver.Start(t.Context())
	if err != nil {
		testserver.Unavailable(t, "PostgreSQL", err)
	}
	t.Cleanup(server.Stop)
	port, err := testserver.FreePort()
	must(t, err)
	l := &learner{T: t, dir: t.TempDir(), address: fmt.Sprint("127.0.0.1:", port), stop: func() {}}
	l.env = slices.Concat(os.Environ(), env, []string{
		"GOCACHE=" + run(t, root, nil, "go", "env", "GOCACHE"), "XDG_CACHE_HOME=" + t.TempDir(), "PATH=" + withCurl(t), "no_proxy=127.0.0.1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.com",
	})
	defer func() { l.stop() }()

	page := strings.NewReplacer("localhost:8080", l.address, "postgres://localhost/shop", server.URL).Replace(read(t, tutorial)[tutorial])
	steps := step.FindAllStringSubmatch(page, -1)
	if fences := strings.Count(page, "```"); len(steps) == 0 || 2*len(steps) != fences {
		t.Fatalf("found %d steps among %d fences", len(steps), fences)
	}
	for _, s := range steps {
		switch file, language, text := filepath.Join(l.dir, s[1]), s[2], s[3]; language {
		case "go":
			write(t, file, []byte(text))
		case "yaml":
			if got := l.read(file); got != text {
				t.Fatalf("%s is not as shown:\n%s", s[1], got)
			}
		case "diff":
			l.patch(file, text)
		case "sh":
			l.runEach(text)
		case "console":
			l.compare(text)
		default:
			t.Fatalf("cannot follow a block of %s", language)
		}
	}
}

// withCurl returns a PATH that has curl, and first installs it if need be.
func withCurl(t *testing.T) string {
	if _, err := exec.LookPath("curl"); err == nil {
		return os.Getenv("PATH")
	}
	dir, err := testserver.Installed("curl", func(dir string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "micromamba", "create", "-q", "-y", "-p", dir, "--override-channels", "-c", "conda-forge", "curl")
	})
	must(t, err)
	return os.Getenv("PATH") + string(os.PathListSeparator) + filepath.Join(dir, "bin")
}

func (l *learner) read(file string) string {
	content, err := os.ReadFile(file)
	must(l.T, err)
	return string(content)
}

func (l *learner) patch(file, diff string) {
	var before, after strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	text := l.read(file)
	if strings.Count(text, before.String()) != 1 {
		l.Fatalf("%s does not have these lines once:\n%s", file, &before)
	}
	write(l.T, file, []byte(strings.Replace(text, before.String(), after.String(), 1)))
}

func (l *learner) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(l.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = l.dir, l.env
	return cmd
}

// runEach runs commands that must succeed.
func (l *learner) runEach(lines string) {
	for line := range strings.Lines(lines) {
		if setting, ok := strings.CutPrefix(line, "export "); ok {
			l.env = append(l.env, strings.TrimSpace(setting))
		} else if strings.HasPrefix(line, "go run .") {
			l.serve(line)
		} else if out, err := l.command(line).CombinedOutput(); err != nil {
			l.Fatalf("%s%v\n%s", line, err, out)
		}
	}
}

// compare runs each command after a prompt, which must print the lines below it. There … stands for any text.
func (l *learner) compare(session string) {
	for _, exchange := range strings.Split("\n"+strings.TrimSpace(session), "\n$ ")[1:] {
		line, want, _ := strings.Cut(exchange, "\n")
		out, _ := l.command(line).CombinedOutput()
		if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + "$").Match(bytes.TrimSpace(out)) {
			l.Errorf("%s printed:\n%s\nThe page has:\n%s", line, out, want)
		}
	}
}

// serve starts the service in place of the one that runs, and waits until it listens.
func (l *learner) serve(line string) {
	l.stop()
	var out bytes.Buffer
	cmd, exited := l.command(line), make(chan struct{})
	// With a process group of its own, go run can be ended together with its child.
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &out, &out, &syscall.SysProcAttr{Setpgid: true}
	must(l.T, cmd.Start())
	go func() {
		_ = cmd.Wait() // It ends by a signal.
		close(exited)
	}()
	l.stop = func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It may have ended by itself.
		<-exited
	}
	for {
		select {
		case <-exited:
			l.stop = func() {}
			l.Fatalf("%sended:\n%s", line, &out)
		case <-time.After(50 * time.Millisecond):
		}
		if conn, err := net.Dial("tcp", l.address); err == nil {
			must(l.T, conn.Close())
			return
		}
	}
}
