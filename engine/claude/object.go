package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"minder/tools/kit/text"
)

// object is a JSON object that keeps the order of its keys and the spelling of
// its values, so that editing the user's settings changes only what it must.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

func (o *object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if first, _ := decoder.Token(); first == nil {
		return nil
	} else if first != json.Delim('{') {
		return errors.New("an object was expected")
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		m := member{key: key.(string)}
		if err := decoder.Decode(&m.value); err != nil {
			return err
		}
		*o = append(*o, m)
	}
	return nil
}

func (o object) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o))
	for i, m := range o {
		members[i] = slices.Concat(text.JSON(m.key), []byte(":"), m.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

// index finds a key. Of two that are the same, the later counts, as it does for Claude Code.
func (o object) index(key string) int {
	for i, m := range slices.Backward(o) {
		if m.key == key {
			return i
		}
	}
	return -1
}

// get decodes a key's value, and leaves into alone if there is none.
func (o object) get(key string, into any) error {
	if i := o.index(key); i >= 0 {
		return json.Unmarshal(o[i].value, into)
	}
	return nil
}

func (o *object) set(key string, value any) {
	if i := o.index(key); i >= 0 {
		(*o)[i].value = text.JSON(value)
	} else {
		*o = append(*o, member{key, text.JSON(value)})
	}
}

func (o *object) remove(key string) {
	*o = slices.DeleteFunc(*o, func(m member) bool { return m.key == key })
}
