// Package decimal reads decimal digits quickly, for the readers of large files.
package decimal

// MostDigits is how many digits always fit in a uint64.
const MostDigits = 19

// EightDigits reads eight bytes at once, in little-endian order, if all are digits. It joins neighbours into numbers of two,
// four and then eight digits.
func EightDigits(word uint64) (value uint64, ok bool) {
	const eachByte = 0x0101010101010101
	word -= '0' * eachByte
	if (word|(word+(0x80-10)*eachByte))&(0x80*eachByte) != 0 {
		return 0, false
	}
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return uint64(uint32(word*10000 + word>>32)), true
}

// FirstDigits reads the first one to eight bytes of a word, if all are digits. Unlike a loop, it takes the same steps for any count.
func FirstDigits(word uint64, count int) (value uint64, ok bool) {
	const zeros = '0' * 0x0101010101010101
	return EightDigits((word^zeros)<<(uint(64-8*count)%64) ^ zeros)
}
