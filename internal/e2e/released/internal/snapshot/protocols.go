package snapshot

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/fsserver"
)

var dynamoDBRead = regexp.MustCompile(`\.(Describe|Get|BatchGet|Query|Scan)`)

func changesDynamoDB(r *http.Request) bool {
	return !dynamoDBRead.MatchString(r.Header.Get("X-Amz-Target"))
}

// The emulators take the region from a signature, and check only its form.
func signDynamoDB(r *http.Request) {
	r.Header.Set("X-Amz-Date", time.Now().UTC().Format("20060102T150405Z"))
	r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=local/20260101/us-east-1/dynamodb/aws4_request, SignedHeaders=host, Signature=0")
}

func changesCosmos(r *http.Request) bool {
	return r.Method != http.MethodGet && r.Header.Get("X-Ms-Documentdb-Isquery") == ""
}

// signCosmos uses the account's key, without which no container can be made.
func signCosmos(r *http.Request) {
	link := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	kind := link[(len(link)-1)&^1]
	date := time.Now().UTC().Format(http.TimeFormat)
	key, _ := base64.StdEncoding.DecodeString(cosmosserver.Key) // It is well formed.
	mac := hmac.New(sha256.New, key)
	mac.Write(fmt.Appendf(nil, "%s\n%s\n%s\n%s\n\n", strings.ToLower(r.Method), kind, strings.Join(link[:len(link)&^1], "/"), strings.ToLower(date)))
	r.Header.Set("X-Ms-Date", date)
	r.Header.Set("X-Ms-Cosmos-Sdk-Supportedcapabilities", "1") // The fake's account may merge partitions.
	r.Header.Set("Authorization", url.QueryEscape("type=master&ver=1.0&sig="+base64.StdEncoding.EncodeToString(mac.Sum(nil))))
}

func signFirestore(r *http.Request) {
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Authorization", "Bearer owner")
}

// listFirestore reads the documents through the REST API, since the driver's requests are gRPC.
func (e endpoint) listFirestore(ctx context.Context, fill func(url string) error) (lines []byte, _ error) {
	const root = "/v1/projects/" + fsserver.Project + "/databases/(default)/documents"
	if err := fill(e.url(e.addr)); err != nil {
		return nil, err
	}
	reply, err := e.send(ctx, request{Method: http.MethodPost, Path: root + ":runQuery", Body: `{"structuredQuery":{"from":[{"allDescendants":true}]}}`})
	var results []struct {
		Document struct {
			Name   string          `json:"name"`
			Fields json.RawMessage `json:"fields"`
		}
	}
	if err := errors.Join(err, json.Unmarshal(reply, &results)); err != nil {
		return nil, err
	}
	for _, result := range results {
		document, err := json.Marshal(result.Document)
		if err != nil {
			return nil, err
		}
		lines = request{Method: http.MethodPost, Path: root + ":commit", Body: `{"writes":[{"update":` + string(document) + `}]}`}.appendTo(lines)
	}
	return lines, nil
}
