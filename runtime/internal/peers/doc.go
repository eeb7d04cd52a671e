// Package peers benchmarks the runtime beside other libraries, and beside itself at two
// sizes. It is a module of its own, so that applications never download the peers.
// Each benchmark first checks that all sides give the same result.
package peers
