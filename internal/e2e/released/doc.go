// Package released checks today's code against each release that is frozen under testdata:
// programs written against it keep working, and what it stored still opens.
//
// It is a module of its own, so users never download it or its libraries, and go generate
// does not reach it. The command in freeze adds a release.
package released
