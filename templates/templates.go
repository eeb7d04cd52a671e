// Package templates holds the text templates of the output that is prose or configuration.
package templates

import "embed"

// Files holds one template a file. Their names and their data are the command's own, and may change.
//
//go:embed *.tmpl
var Files embed.FS
