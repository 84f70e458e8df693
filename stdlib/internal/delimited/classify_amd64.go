package delimited

import "golang.org/x/sys/cpu"

// classify fills dst from as many whole blocks of data.
func classify(dst []classes, data []byte, quote, delimiter byte) {
	if !cpu.X86.HasAVX2 {
		classifyPortable(dst, data, quote, delimiter)
		return
	}
	classifyAVX2(dst, data[:len(dst)*blockSize], quote, delimiter)
}

//go:noescape
func classifyAVX2(dst []classes, data []byte, quote, delimiter byte)
