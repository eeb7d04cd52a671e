package fake

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// authorize checks the header that "REST: Access control on Cosmos DB resources" describes.
func (a *Account) authorize(r *request) reply {
	if r.Header.Get("X-Ms-Version") == "" {
		return badRequest("x-ms-version is missing") // Assumed: every SDK sends it.
	}
	header := r.Header.Get("Authorization")
	decoded, err := url.QueryUnescape(header)
	if err != nil || strings.ContainsAny(header, "&= ") {
		return refuse(http.StatusUnauthorized, 0, "the authorization header is not URL-encoded")
	}
	date, err := time.Parse(http.TimeFormat, r.Header.Get("X-Ms-Date"))
	if err != nil {
		return refuse(http.StatusUnauthorized, 0, "x-ms-date is missing or malformed")
	}
	switch {
	case a.options.Token != "" && decoded == "type=aad&ver=1.0&sig="+a.options.Token:
		if len(r.path) < 5 && r.Method != http.MethodGet {
			// nosql/troubleshoot-forbidden.md, "Non-data operations are not allowed".
			return refuse(http.StatusForbidden, 5300, "the request cannot be authorized by an AAD token in the data plane")
		}
		// A batch is a write, whatever is in it (.NET: OperationType.cs, IsWriteOperation).
		if a.options.ReadOnlyToken && r.Method != http.MethodGet && !r.flag("X-Ms-Documentdb-Isquery") {
			return refuse(http.StatusForbidden, 5302, "the principal does not have the required RBAC permissions")
		}
	case decoded != "type=master&ver=1.0&sig="+a.signature(r):
		return refuse(http.StatusUnauthorized, 0, "the authorization token cannot serve the request")
	case time.Since(date).Abs() > 15*time.Minute:
		// concepts-limits.md, "Maximum clock skew for token authorization".
		return refuse(http.StatusForbidden, 0, "the authorization token is not valid at the current time")
	}
	return reply{}
}

// signature follows JS: utils/headers.js. A feed is signed with its owner's link, and names are not escaped.
func (a *Account) signature(r *request) string {
	var kind string
	link := r.path
	if n := len(link); n%2 == 1 {
		kind, link = link[n-1], link[:n-1]
	} else if n > 0 {
		kind = link[n-2]
	}
	mac := hmac.New(sha256.New, a.options.Key)
	for _, line := range []string{strings.ToLower(r.Method), kind, strings.Join(link, "/"), strings.ToLower(r.Header.Get("X-Ms-Date")), ""} {
		mac.Write([]byte(line + "\n"))
	}
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
