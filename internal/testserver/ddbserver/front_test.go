package ddbserver

import (
	"net/http"
	"strings"
	"testing"
)

func TestATokenAppliesItsRequestOnce(t *testing.T) {
	forwarded := 0
	front := withTokens(func(r request) reply {
		if forwarded++; strings.Contains(string(r.body), "refuse") {
			return refusal(http.StatusBadRequest, "TransactionCanceledException", "")
		}
		return reply{http.StatusOK, []byte("{}")}
	}, false)
	for _, step := range []struct {
		name, body, want string
		forwarded        int
	}{
		{"a refusal", `{"ClientRequestToken":"a","n":"refuse"}`, "TransactionCanceled", 1},
		{"the first success", `{"ClientRequestToken":"a","n":1}`, "{}", 2},
		{"a resend", `{"ClientRequestToken":"a","n":1}`, "{}", 2},
		{"another request", `{"ClientRequestToken":"a","n":2}`, "IdempotentParameterMismatch", 2},
		{"another token", `{"ClientRequestToken":"b","n":1}`, "{}", 3},
		{"a long token", `{"ClientRequestToken":"` + strings.Repeat("x", 37) + `"}`, "ValidationException", 3},
	} {
		got := front(request{operation: "TransactWriteItems", body: []byte(step.body)})
		if !strings.Contains(string(got.body), step.want) || forwarded != step.forwarded {
			t.Errorf("%s: got %s, with %d forwarded", step.name, got.body, forwarded)
		}
	}
}
