package itemfile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// outline spells what a file gives: each line with its item in DynamoDB's JSON or its error, and the error that ends it.
func outline(r io.Reader) string {
	var lines []string
	for e, err := range Read(r, "id") {
		switch {
		case err != nil:
			lines = append(lines, "end: "+err.Error())
		case e.Err != nil:
			lines = append(lines, fmt.Sprint(e.Line, " ", e.Err))
		default:
			lines = append(lines, fmt.Sprint(e.Line, " ", string(AppendPlain(nil, e.Item))))
		}
	}
	return strings.Join(lines, "\n")
}

func TestEachLayoutGivesTheSameItems(t *testing.T) {
	const a, b = `{"id":"a","n":9007199254740993}`, `{"Items":[{"id":"x"}],"id":"b"}`
	const wrappedA, wrappedB = `{"id": {"S": "a"}, "n": {"N": "9007199254740993"}, "_celerity_rev": {"S": "x"}}`, `{"Items": {"L": [{"M": {"id": {"S": "x"}}}]}, "id": {"S": "b"}}`
	zip := func(text string) string {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		return zipped.String()
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b + "\r\n")
	for name, c := range map[string]struct {
		text         string
		first, other int
	}{
		"lines":                       {a + "\n" + b, 1, 2},
		"lines as Windows saves them": {"\ufeff\r\n" + a + "\r\n\r\n\ufeff" + b + "\r\n", 2, 4},
		"UTF-16":                      {utf16, 1, 2},
		"objects over several lines":  {a + "\n" + strings.NewReplacer(`{"Items":[`, "{\n\"Items\": [\n", `],`, "\n],\n").Replace(b), 1, 2},
		"an array":                    {"[\n  " + a + ",\n  " + b + ",\n]\n", 2, 3},
		"comments":                    {"# seed\n[ // {\"id\":\"no\"},\n" + a + ", /* {\"id\":\"no\"},\n*/ " + b + "]", 3, 4},
		"an export to S3":             {zip(`{"Item":`+wrappedA+"}\n") + zip(`{"Item":`+wrappedB+"}\n"), 1, 2},
		"the AWS CLI's scan":          {"{\n \"Items\": [\n" + wrappedA + ",\n" + wrappedB + "\n],\n\"Count\": 2, \"LastEvaluatedKey\": {\"id\": {\"S\": \"b\"}}}", 3, 4},
		"its pages":                   {`{"Count":1,"Items":[` + wrappedA + "]}\n" + `{"Items":[],"Count":0}` + "\n" + `{"Items":[` + wrappedB + "]}", 1, 3},
		"its items alone":             {"[" + wrappedA + "," + wrappedB + "]", 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			if got, want := outline(strings.NewReader(c.text)), fmt.Sprintf("%d %s\n%d %s", c.first, a, c.other, b); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestABadLineCostsOnlyItself(t *testing.T) {
	for text, want := range map[string]string{
		`{"id": "x", "n": [1,`:              "ends before",
		`{"id": "x", "n": {"a":`:            "ends before",
		`{"id": "x`:                         "ends before",
		`{"id": "x"]} more`:                 "ends before",
		`{"id": "x" /* why */}`:             "only between items",
		`id,name`:                           "not a JSON object",
		`{"id": "x",}`:                      "a name in double quotes belongs at its character 12",
		`{"id": "x", "n": NaN}`:             "character 18",
		`{"id": "x", "zip": 01234}`:         "character 20",
		`{"id": "x", "n": 1e999}`:           "within range",
		`{"id": "x", "o": {"a":1, "a":2}}`:  `"a" is given twice`,
		`{"id": "\ud83d"}`:                  "surrogate",
		`{"id": "\q"}`:                      "backslash",
		"{\"id\": \"caf\xe9\"}":             "not UTF-8",
		`{"id": {"S": "x"}, "n": {"N": 1}}`: "field n: in DynamoDB's JSON each value is wrapped",

		`{"id": {"S": "x"}, "s": {"SS": []}}`:                                 "no empty set",
		`{"id": {"S": "x"}, "m": {"M": {"b": {"B": "?"}}}}`:                   "field m.b: a B must be base64",
		`{"id": "x", "s": ["<a value that only DynamoDB has>"]}`:              "field s: it stands for a value",
		`{"id": "` + strings.Repeat("x", maxText) + `"}`:                      "over 16 MB",
		`{"id": ` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `}`: "nests",
	} {
		got := strings.Split(outline(strings.NewReader("{\"id\":\"a\"}\n"+text+"\n{\"id\":\"b\"}\n")), "\n")
		if len(got) != 3 || !strings.HasPrefix(got[1], "2 ") || !strings.Contains(got[1], want) || got[2] != `3 {"id":"b"}` {
			t.Errorf("%.60s: got %.200q, want %q", text, got, want)
		}
	}
}

func TestAFileThatIsCutShortSaysSo(t *testing.T) {
	for text, want := range map[string]string{
		`[{"id":"a"}, 7, {"id":"b"}`:               "1 {\"id\":\"a\"}\n1 it is not a JSON object\n1 {\"id\":\"b\"}\nend: it ends on line 1, inside an array",
		"[{\"id\":\"a\"},\n{\"id\":\"b\",":         "end: the array cannot be read from its item on line 2",
		"\n/* {}":                                  "end: the comment that starts on line 2",
		`{"Items": [{"id": {"S": "a"}}, {"id"`:     "end: the array cannot be read",
		"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff": "end: unexpected EOF",
	} {
		if got := outline(strings.NewReader(text)); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestDynamoDBsJSONIsPrintedAsItWasRead(t *testing.T) {
	const line = `{"Item":{"_dsgen_empty":{"NULL":true},"b":{"B":"AP8="},"bs":{"BS":["AA==","AQ=="]},"id":{"S":"\u202e\n"},` +
		`"l":{"L":[{"BOOL":false},{"M":{}},{"NS":["-1.5","2","10"]}]},"ss":{"SS":["","a"]}}}`
	for e, err := range Read(strings.NewReader(line), "id") {
		got, printErr := AppendDynamoDB(nil, e.Item)
		if string(got) != line || err != nil || e.Err != nil || printErr != nil || e.Item.Field("").Kind().String() != "null" {
			t.Errorf("got %s, %v, %v, %v", got, err, e.Err, printErr)
		}
	}
}

// What the parser accepts means what encoding/json makes of it, and no file makes Read fail in another way than with an error.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,{"b":null}],"c":"\ud83d\ude00\\ud800\ufffd"}`, `{"Items":[{"id":{"S":"a"}}]}`, "{\n{[}]", `[x]{"a":tru}`, `["a"b,}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		outline(strings.NewReader(text))
		if text == "" || !utf8.ValidString(text) {
			return
		}
		var p parser
		v, err := p.parse(text)
		if err != nil {
			return
		}
		var got, want any
		if !json.Valid([]byte(text[:p.at])) {
			t.Fatalf("accepted %q", text)
		}
		if json.Unmarshal([]byte(text[:p.at]), &want) == nil && (json.Unmarshal(AppendPlain(nil, v), &got) != nil || !reflect.DeepEqual(got, want)) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
