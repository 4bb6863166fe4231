package xspace

import (
	"strconv"

	model "github.com/shardbook/shardbook/analyses/network"
)

type device struct{ slice, number int64 }

// deviceNames remembers the names that it gave last.
type deviceNames [256]struct {
	device
	name string
}

func (n *deviceNames) of(d device) string {
	known := &n[uint8(d.slice*17+d.number)]
	if known.device != d || known.name == "" {
		known.device, known.name = d, strconv.FormatInt(d.slice, 10)+"-"+strconv.FormatInt(d.number, 10)
	}
	return known.name
}

func (r *reader) addHostTransfer(end int64) error {
	var transfer model.Transfer // Go would build a literal elsewhere and copy it
	transfer.Latency, transfer.Bytes = r.latency(durationUS), r.numbers[payloadBytes]
	transfer.Start = end - int64(transfer.Latency)
	transfer.Src = r.names.of(device{r.numbers[sourceSlice], r.numbers[sourceDevice]})
	transfer.Dst = r.names.of(device{r.numbers[destinationSlice], r.numbers[destinationDevice]})
	return r.profile.Host.Add(transfer)
}
