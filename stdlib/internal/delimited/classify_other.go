//go:build !amd64

package delimited

// classify fills dst from as many whole blocks of data.
func classify(dst []classes, data []byte, quote, delimiter byte) {
	classifyPortable(dst, data, quote, delimiter)
}
