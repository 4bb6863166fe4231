package param

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
)

// MarshalJSON writes an object whose keys keep their order.
func (t Table) MarshalJSON() ([]byte, error) {
	object := []byte{'{'}
	for i, entry := range t {
		key, keyErr := json.Marshal(entry.Key)
		value, valueErr := json.Marshal(entry.Value)
		if err := errors.Join(keyErr, valueErr); err != nil {
			return nil, err
		}
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(append(object, key...), ':'), value...)
	}
	return append(object, '}'), nil
}

// UnmarshalJSON reads an object, keeping the order of keys at every depth.
func (t *Table) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	value, err := readJSON(decoder)
	if err != nil {
		return err
	}
	table, ok := value.(Table)
	if !ok && value != nil {
		return errors.New("expected a JSON object")
	}
	*t = table
	return nil
}

func readJSON(decoder *json.Decoder) (any, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Number:
		if whole, err := strconv.Atoi(token.String()); err == nil {
			return whole, nil
		}
		return token.Float64()
	case json.Delim:
		items := []any{}
		for decoder.More() {
			item, err := readJSON(decoder)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		if _, err := decoder.Token(); err != nil || token == '[' {
			return items, err
		}
		table := make(Table, len(items)/2)
		for i := range table {
			table[i] = Entry{Key: items[2*i].(string), Value: items[2*i+1]}
		}
		return table, nil
	}
	return token, nil
}
