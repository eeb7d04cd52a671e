package cli

import (
	"strings"
	"testing"
)

func TestAPasswordIsNeverRepeated(t *testing.T) {
	const url = "postgres://app:hunter2@127.0.0.1:1/shop"
	enter(t, files{"app.blueprint.yaml": orders})
	t.Setenv(storeVariable, "")
	for name, args := range map[string][]string{
		"& for ?":                  {"scan", "orders", "--store", "postgres://127.0.0.1:1/shop&password=hunter2"},
		"& for ?, and an @":        {"scan", "orders", "--store", "postgres://app@127.0.0.1:1/shop&password=hunter2@x"},
		"? for &":                  {"scan", "orders", "--store", "postgres://127.0.0.1:1/shop?sslmode=disable?password=hunter2"},
		"a semicolon":              {"scan", "orders", "--store", "postgres://127.0.0.1:1/shop?user=app;Pwd=hunter2"},
		"an escaped ?":             {"scan", "orders", "--store", "postgres://127.0.0.1:1/shop%3Fpassword%3Dhunter2"},
		"one dash":                 {"scan", "orders", "-store=" + url},
		"three dashes":             {"scan", "orders", "---store=" + url},
		"no equals sign":           {"scan", "orders", "--store:" + url},
		"as FILE":                  {"provision", url, "--store", "memory:"},
		"as FILE of gen":           {"gen", url},
		"as FILE, with JSON":       {"validate", "--json", url},
		"as the second FILE":       {"diff", ".", url},
		"a connection string":      {"validate", "host=127.0.0.1 password=hunter2"},
		"an account's key":         {"validate", "AccountEndpoint=x;AccountKey=hunter2"},
		"as the command":           {url},
		"as a help topic":          {"help", url},
		"as a datastore":           {"scan", url, "--store", "memory:"},
		"as a format":              {"export", url},
		"as a package":             {"vet", "--target", "memory", url},
		"as --blueprint":           {"scan", "orders", "--store", "memory:", "--blueprint", url},
		"as --out":                 {"gen", "--out", url},
		"as --datastore":           {"gen", "--datastore", url},
		"as --var":                 {"gen", "--var", url},
		"as --var, with a setting": {"gen", "--var", url + "?sslmode=disable"},
		"as --table":               {"export", "postgres", "--table", url + "?sslmode=disable"},
		"as --limit":               {"scan", "orders", "--limit", url},
	} {
		t.Run(name, func(t *testing.T) {
			var output strings.Builder
			if code := RunWith("postgres", args, &output, &output); code != exitUsage || strings.Contains(output.String(), "hunter2") {
				t.Errorf("status %d: %s", code, &output)
			}
		})
	}
}

func TestAPasswordInItsPlaceIsAccepted(t *testing.T) {
	for _, url := range []string{
		"postgres://app:password=x@db/shop", "postgres://db/shop?password=pwd=x&sslpassword=y", "postgres://password:5432/password",
		"postgres://db/shop?application_name=reset-password:worker&password_encryption=md5",
	} {
		if err := refuseStrayPassword(url); err != nil {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestAKeyOrAVariableMayBeAURL(t *testing.T) {
	enter(t, files{"app.blueprint.yaml": orders + "variables: {site: {type: string}}\n"})
	run(t, 0, "query", "orders", "https://example.com/a", "--store", "memory:", "--var", "site=https://example.com")
}
