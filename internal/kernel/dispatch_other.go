//go:build noasm || !amd64

package kernel

func accelerated() []instructionSet { return nil }
