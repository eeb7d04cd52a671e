package rest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
)

// authorizer is a policy that sets the Authorization header.
type authorizer func(*http.Request) string

func (a authorizer) Do(request *policy.Request) (*http.Response, error) {
	request.Raw().Header.Set("Authorization", a(request.Raw()))
	return request.Next()
}

// WithKey returns the policies that sign requests with an account key.
func WithKey(key []byte) []policy.Policy {
	return []policy.Policy{authorizer(func(r *http.Request) string {
		return sign(key, r.Method, strings.Trim(r.URL.Path, "/"), r.Header.Get("X-Ms-Date"))
	})}
}

// WithToken returns the policies that send an Entra token. azcore gets and renews it, but
// the service wants it in a form of its own.
func WithToken(credential azcore.TokenCredential, scope string, allowHTTP bool) []policy.Policy {
	return []policy.Policy{
		runtime.NewBearerTokenPolicy(credential, []string{scope}, &policy.BearerTokenOptions{InsecureAllowCredentialWithHTTP: allowHTTP}),
		authorizer(func(r *http.Request) string {
			return url.QueryEscape("type=aad&ver=1.0&sig=" + strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		}),
	}
}

// sign returns the Authorization header. A path alternates between kinds and names; one
// that ends in a kind is a feed, which is signed with the link of its owner.
func sign(key []byte, method, path, date string) string {
	owner, kind := cutLast(path)
	link := owner
	if strings.Count(path, "/")%2 == 1 {
		_, kind = cutLast(owner)
		link = path
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(strings.ToLower(method) + "\n" + kind + "\n" + link + "\n" + strings.ToLower(date) + "\n\n"))
	return url.QueryEscape("type=master&ver=1.0&sig=" + base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}

func cutLast(path string) (before, last string) {
	i := strings.LastIndexByte(path, '/')
	return path[:max(i, 0)], path[i+1:]
}
