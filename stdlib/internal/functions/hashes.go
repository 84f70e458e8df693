package functions

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"math"
	"math/rand/v2"

	"github.com/google/uuid"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
)

func hashes() []function {
	digest := func(name, title, example string, start func() hash.Hash) function {
		return function{spec.Function{
			Name: name, Params: params(data("x")), Result: stringType, Example: example,
			Doc: "Gives the " + title + " of bytes or of a text's UTF-8, in lower-case hexadecimal.",
		}, func(plugin.Call) (plugin.Kernel, error) {
			d := digester{hash: start()}
			return rowKernel(func(r *row) error { return d.set(r, r.str(0)) }), nil
		}}
	}
	key := data("key")
	key.Key = true
	return []function{
		digest("md5", "MD5", `md5("abc") == "900150983cd24fb0d6963f7d28e17f72"`, md5.New),
		digest("sha1", "SHA-1", `sha1("abc") startsWith "a9993e364706816a"`, sha1.New),
		digest("sha256", "SHA-256", `sha256("abc") startsWith "ba7816bf8f01cfea"`, sha256.New),
		digest("sha512", "SHA-512", `sha512("abc") startsWith "ddaf35a193617aba"`, sha512.New),
		digest("crc32", "CRC-32 (IEEE)", `crc32("123456789") == "cbf43926"`, func() hash.Hash { return crc32.NewIEEE() }),
		{spec.Function{
			Name: "hmac", Params: params(key, data("x")), Result: stringType,
			Doc:     "Gives the HMAC-SHA-256, in lower-case hexadecimal. The key may be a secret, and the result is then not one.",
			Example: `hmac("Jefe", "what do ya want for nothing?") startsWith "5bdcc146bf60754e"`,
		}, compiling(0, keyedDigester, func(r *row, d *digester) error { return d.set(r, r.str(1)) })},
		{spec.Function{
			Name: "newUuid", Result: types.Of(types.UUID), Varies: spec.Random,
			Doc: "Makes a random UUID, of version 4.", Example: `newUuid() != newUuid()`,
		}, perRow(func(r *row) error {
			high, low := scalar.UUIDHalves(uuid.New())
			return r.setValue(types.Value{High: high, Int: low})
		})},
		{spec.Function{
			Name: "random", Result: floatType, Varies: spec.Random,
			Doc: "Draws a float from 0 up to, but without, 1.", Example: `random() < 1`,
		}, perRow(func(r *row) error { return r.setFloat(rand.Float64()) })},
		{spec.Function{
			Name: "randomInt", Params: params(integer("from"), integer("to")), Result: intType, Varies: spec.Random,
			Doc: "Draws an int; both ends are included.", Example: `randomInt(1, 6) in 1..6`,
		}, perRow(randomInt)},
	}
}

type digester struct {
	hash hash.Hash
	sum  []byte
}

func keyedDigester(key string) (*digester, error) {
	return &digester{hash: hmac.New(sha256.New, []byte(key))}, nil
}

func (d *digester) set(r *row, message string) error {
	d.hash.Reset()
	d.hash.Write(vec.Bytes(message))
	d.sum = d.hash.Sum(d.sum[:0])
	return r.setText(hex.AppendEncode(r.out.Text, d.sum))
}

func randomInt(r *row) error {
	from, to := r.int(0), r.int(1)
	if from > to {
		return fmt.Errorf("there is no int from %d to %d; give the smaller end first", from, to)
	}
	if distance := uint64(to - from); distance < math.MaxUint64 {
		return r.setInt(from + int64(rand.Uint64N(distance+1)))
	}
	return r.setInt(int64(rand.Uint64()))
}
