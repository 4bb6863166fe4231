package trace

// A twister is the Mersenne Twister MT19937, seeded as Python's random.Random seeds it,
// so that a script there can make the same trace and check our results independently.
type twister struct {
	state [twisterWords]uint32
	next  int
}

const twisterWords = 624

func newTwister(seed uint32) *twister {
	t := &twister{}
	s := &t.state
	s[0] = 19650218
	for i := 1; i < twisterWords; i++ {
		s[i] = 1812433253*(s[i-1]^s[i-1]>>30) + uint32(i)
	}
	i := 1
	stir := func(factor, addend uint32) {
		s[i] = (s[i] ^ (s[i-1]^s[i-1]>>30)*factor) + addend
		if i++; i == twisterWords {
			s[0], i = s[twisterWords-1], 1
		}
	}
	for range twisterWords {
		stir(1664525, seed)
	}
	for range twisterWords - 1 {
		stir(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
	return t
}

func (t *twister) word() uint32 {
	s, i := &t.state, t.next
	t.next = (i + 1) % twisterWords
	y := s[i]&(1<<31) | s[t.next]&(1<<31-1)
	y = s[(i+397)%twisterWords] ^ y>>1 ^ y&1*0x9908b0df
	s[i] = y
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// float draws from [0, 1).
func (t *twister) float() float64 {
	high, low := t.word()>>5, t.word()>>6
	return float64(uint64(high)<<26|uint64(low)) / (1 << 53)
}

func (t *twister) below(n int64) int64 { return int64(t.float() * float64(n)) }
