package cli

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// No message repeats a store's URL, wherever on the command line it was put, since it may hold a password.

var (
	// confidential finds where such text starts: at a URL's scheme, or at a secret of a connection string.
	confidential = regexp.MustCompile(`(?i)[a-z][a-z0-9+.-]+:(//|/?[^/@\s]*:[^@]*@)|(password|accountkey)\s*=`)
	// userPassword matches a password in its place before the host, where it may be any text.
	userPassword    = regexp.MustCompile(`^([^/]*//[^/:]*):[^/]*@`)
	passwordSetting = regexp.MustCompile(`(?i)(password|pwd)(\s|%20)*(=|%3d)`)
)

// keysAnnotation marks a command whose arguments after the first are key values, which may be any text.
const keysAnnotation = "keys"

// refuseStrayURL stops a URL from being taken for a path or a name, which messages quote.
func refuseStrayURL(cmd *cobra.Command, args []string) error {
	if _, takesKeys := cmd.Annotations[keysAnnotation]; takesKeys {
		args = args[:1]
	}
	var paths []string
	for _, name := range []string{"out", "blueprint", "contracts"} {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			paths = append(paths, flag.Value.String())
		}
	}
	for _, arg := range append(paths, args...) {
		if confidential.MatchString(arg) && !exists(arg) {
			return usagef("a URL stands where a path or a name belongs; a store's URL goes after --store, or in $%s", storeVariable)
		}
	}
	return nil
}

// refuseStrayPassword stops a URL whose password would be read as part of the host, the database
// or another setting. Stores and their clients quote those when they fail.
func refuseStrayPassword(storeURL string) error {
	address, query, _ := strings.Cut(storeURL, "?")
	parts := []string{userPassword.ReplaceAllString(address, "$1@")}
	for setting := range strings.SplitSeq(query, "&") {
		if name, _, _ := strings.Cut(setting, "="); name != "password" && name != "sslpassword" {
			parts = append(parts, setting)
		}
	}
	for _, part := range parts {
		if passwordSetting.MatchString(part) {
			return usagef("the password is in the wrong part of the store's URL; write postgres://USER:PASSWORD@HOST/DATABASE, or put ? before the first setting and & before the others")
		}
	}
	return nil
}

// withoutSecrets returns a message less whatever it repeats of an argument's URL, whole, cut short or quoted.
func withoutSecrets(message string, args []string) string {
	for _, arg := range args {
		at := confidential.FindStringIndex(arg)
		if at == nil {
			continue
		}
		secret := arg[at[0]:]
		start := secret[:strings.IndexAny(secret, ":=")+1]
		quoted := strconv.Quote(secret)
		for from := 0; ; from += len(start) {
			i := strings.Index(message[from:], start)
			if i < 0 {
				break
			}
			from += i
			// The scheme alone, as in a message's own example, hides nothing.
			if n := max(commonPrefix(message[from:], secret), commonPrefix(message[from:], quoted[1:len(quoted)-1])); n > len(start+"//") {
				message = message[:from] + start + "…" + message[from+n:]
			}
		}
	}
	return message
}

func commonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
