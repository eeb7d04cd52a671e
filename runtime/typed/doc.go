// Package typed is what generated code is made of: repositories, field paths and codecs.
// Applications call the methods of these types through a generated package, and have no
// need to import this one.
package typed

// Each generated package names the constant of its generator, so that a runtime too old for
// its code fails to compile there.
const (
	GeneratedCodeNeedsRuntimeVersion1 = true
	GeneratedCodeNeedsRuntimeVersion2 = true
)
