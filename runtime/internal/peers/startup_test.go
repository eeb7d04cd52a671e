package peers

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"
	"time"
)

// plainTypes are those that one would give by hand to the fields of a realistic datastore.
func plainTypes() []string {
	types := []string{
		"string", "string", "time.Time", "string", "int64", "bool", "string", "float64", "string", "[]struct{ Product *string; Count *float64 }",
		"*string", "*string", "*float64", "*bool", "*time.Time", "[]string", "*struct{ Town, Postcode *string }", "map[string]string", "*int64", "*string",
	}
	for len(types) < 40 {
		types = append(types, []string{"*string", "*float64", "*bool"}[len(types)%3])
	}
	return types
}

// buildFunction builds a Lambda function on this module's SDK, without symbols and without the RPC mode of the retired Go runtime.
func buildFunction(b *testing.B, dir string, generated bool) (program string) {
	var source bytes.Buffer
	must(b, template.Must(template.ParseFiles("testdata/function.go.tmpl")).Execute(&source, map[string]any{"Generated": generated, "Types": plainTypes()}))
	must(b, os.WriteFile(filepath.Join(dir, "handler.go"), source.Bytes(), 0o666))
	program = filepath.Join(b.TempDir(), "bootstrap")
	new(cost).run(b, dir, "go", "build", "-tags", "lambda.norpc", "-ldflags", "-s -w", "-o", program)
	return program
}

// lambdaAndDynamoDB hands a function its event, and answers its get.
func lambdaAndDynamoDB(w http.ResponseWriter, r *http.Request) {
	reply := `{"Item":{"s0f0":{"S":"p"},"s0f1":{"S":"new"},"s0f2":{"S":"2030-01-02T12:00:00.000000000Z"},"s0f3":{"S":"s"},"s0f4":{"N":"42"},` +
		`"s0f5":{"BOOL":true},"s0f6":{"S":"text"},"s0f7":{"N":"1.5"},"s0f8":{"S":"text"},"s0f9":{"L":[]}}}`
	if strings.HasSuffix(r.URL.Path, "/invocation/next") {
		w.Header().Set("Lambda-Runtime-Deadline-Ms", fmt.Sprint(time.Now().Add(time.Minute).UnixMilli()))
		reply = `{"Call":"get0","Partition":"p","Sort":"s"}`
	} else if r.Header.Get("X-Amz-Target") == "" {
		w.WriteHeader(http.StatusInternalServerError) // The function failed, and this ends it.
	}
	_, _ = io.Copy(io.Discard, r.Body)
	_, _ = io.WriteString(w, reply)
}

// BenchmarkStartup compares two functions on ten datastores, by their size and by their CPU time up to the end of the first get.
func BenchmarkStartup(b *testing.B) {
	dir := application(b, thisTree, 10)
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(name)
		must(b, err)
		tree, err := filepath.Abs(thisTree)
		must(b, err)
		content = bytes.Replace(content, []byte("module github.com/celerity-dsgen/dsgen/runtime/internal/peers"), []byte("module app"), 1)
		must(b, os.WriteFile(filepath.Join(dir, name), bytes.Replace(content, []byte(thisTree), fmt.Appendf(nil, "%q", tree), 1), 0o666))
	}
	new(cost).run(b, dir, "./celerity-dsgen", "gen", "--out", "store")
	ours, theirs := buildFunction(b, dir, true), buildFunction(b, dir, false)

	server := httptest.NewServer(http.HandlerFunc(lambdaAndDynamoDB))
	defer server.Close()
	start := func(program string) float64 {
		cmd := exec.CommandContext(b.Context(), program)
		cmd.Env = []string{
			"AWS_LAMBDA_RUNTIME_API=" + server.Listener.Addr().String(), "AWS_ENDPOINT_URL=" + server.URL, "HOME=" + dir,
			"AWS_REGION=eu-west-2", "AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy", "AWS_EC2_METADATA_DISABLED=true",
		}
		out, err := cmd.Output()
		must(b, err)
		wantSame(b, program, string(out), "42 <nil>")
		return float64(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime())
	}
	var ourTimes, ratios []float64
	for b.Loop() {
		our1, their1, their2, our2 := start(ours), start(theirs), start(theirs), start(ours)
		ourTimes, ratios = append(ourTimes, our1, our2), append(ratios, our1/their1, our2/their2)
	}
	size := func(program string) float64 {
		info, err := os.Stat(program)
		must(b, err)
		return float64(info.Size())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ourTimes), "cpu-ns/op")
	b.ReportMetric(median(ratios), "cpu-ratio")
	b.ReportMetric(size(ours), "binary-B")
	b.ReportMetric(size(ours)/size(theirs), "size-ratio")
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return samples[len(samples)/2]
}
