package delimited

import "encoding/binary"

const blockSize = 64

// classes has a bit for each byte of a block, in each class. The assembly routine relies
// on the order of its fields.
type classes struct{ quote, delimiter, lf, cr, nonASCII uint64 }

// One byte, repeated through a word.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// classifyPortable fills dst from as many whole blocks of data, eight bytes at a time.
func classifyPortable(dst []classes, data []byte, quote, delimiter byte) {
	quotes, delimiters := lowBits*uint64(quote), lowBits*uint64(delimiter)
	for i := range dst {
		block := data[i*blockSize:][:blockSize]
		var c classes
		for at := 0; at < blockSize; at += 8 {
			word := binary.LittleEndian.Uint64(block[at:])
			c.quote |= zeroBytes(word^quotes) << at
			c.delimiter |= zeroBytes(word^delimiters) << at
			c.lf |= zeroBytes(word^lowBits*'\n') << at
			c.cr |= zeroBytes(word^lowBits*'\r') << at
			c.nonASCII |= topBits(word) << at
		}
		dst[i] = c
	}
}

// zeroBytes returns a bit for each byte of word that is zero.
func zeroBytes(word uint64) uint64 {
	const rest = ^uint64(highBits)
	return topBits(^(word&rest + rest | word))
}

// topBits gathers the top bit of each byte of word.
func topBits(word uint64) uint64 { return (word & highBits) * 0x0002040810204081 >> 56 }
