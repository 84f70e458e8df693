package functions

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
)

func encodings() []function {
	fromBase64 := func(dst []byte, s string) ([]byte, error) { return base64.StdEncoding.AppendDecode(dst, vec.Bytes(s)) }
	return []function{
		{spec.Function{
			Name: "toHex", Params: params(data("x")), Result: stringType,
			Doc: "Writes bytes, or a text's UTF-8, as lower-case hexadecimal digits.", Example: `toHex("Hi") == "4869"`,
		}, perRow(func(r *row) error { return r.setText(hex.AppendEncode(r.out.Text, vec.Bytes(r.str(0)))) })},
		{spec.Function{
			Name: "fromHex", Params: params(text("digits")), Result: stringType,
			Doc: "Reads hexadecimal digits that stand for UTF-8 text. For other bytes, see `bytes`.", Example: `fromHex("4869") == "Hi"`,
		}, decoding("hexadecimal", "bytes", scalar.ParseBytes)},
		{spec.Function{
			Name: "toBase64", Params: params(data("x")), Result: stringType,
			Doc: "Writes bytes, or a text's UTF-8, as Base64.", Example: `toBase64("Hi") == "SGk="`,
		}, perRow(func(r *row) error { return r.setText(base64.StdEncoding.AppendEncode(r.out.Text, vec.Bytes(r.str(0)))) })},
		{spec.Function{
			Name: "fromBase64", Params: params(text("base64")), Result: stringType,
			Doc: "Reads Base64 that stands for UTF-8 text.", Example: `fromBase64("SGk=") == "Hi"`,
		}, decoding("Base64", "bytesFromBase64", fromBase64)},
		{spec.Function{
			Name: "bytesFromBase64", Params: params(text("base64")), Result: bytesType,
			Doc: "Reads Base64 as bytes.", Example: `toHex(bytesFromBase64("/wA=")) == "ff00"`,
		}, decoding("Base64", "", fromBase64)},
		{spec.Function{
			Name: "encode", Params: params(text("s"), optional(text("encoding"))), Infer: checking(1, findEncoding, bytesType),
			Doc:     "Gives a text's bytes in UTF-8, or in an encoding by its IANA name. A character that it lacks is an error.",
			Example: `toHex(encode("é", "utf-16le")) == "e900"`,
		}, compiling(1, findEncoding, encode)},
		{spec.Function{
			Name: "decode", Params: params(param("b", types.Bytes), optional(text("encoding"))), Infer: checking(1, findEncoding, stringType),
			Doc: "The inverse of `encode`.", Example: `decode(bytes("e9"), "windows-1252") == "é"`,
		}, compiling(1, findEncoding, decode)},
	}
}

func decoding(notation, forBytes string, appendDecoded func([]byte, string) ([]byte, error)) plugin.Binder {
	return perRow(func(r *row) error {
		appended, err := appendDecoded(r.out.Text, r.str(0))
		if err != nil {
			return fail(vec.CodeConversion, "cannot read %s as %s: %v; mend the value, or use try(x) to get null", r.show(0), notation, err)
		}
		if r.out.Type.Kind == types.String && !utf8.Valid(appended[len(r.out.Text):]) {
			return fail(vec.CodeEncoding, "%s does not stand for UTF-8 text; use %s", r.show(0), forBytes)
		}
		return r.setText(appended)
	})
}

func findEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		name = "utf-8"
	}
	found, err := ianaindex.IANA.Encoding(name)
	if err != nil || found == nil {
		return nil, fmt.Errorf(`there is no encoding %s; use an IANA name, such as "utf-16le" or "windows-1252"`, quote(name))
	}
	return found, nil
}

func encode(r *row, e encoding.Encoding) error {
	encoded, err := e.NewEncoder().String(r.str(0))
	if err != nil {
		return fail(vec.CodeEncoding, "%s has a character that %s lacks; replace it, or use a Unicode encoding", r.show(0), r.strOr(1, "utf-8"))
	}
	return r.setStr(encoded)
}

func decode(r *row, e encoding.Encoding) error {
	decoded, err := e.NewDecoder().String(r.str(0))
	valid := err == nil
	// Decoders put U+FFFD for bad bytes; one that was really there encodes back to the same bytes.
	if valid && strings.ContainsRune(decoded, utf8.RuneError) {
		again, err := e.NewEncoder().String(decoded)
		valid = err == nil && again == r.str(0)
	}
	if !valid {
		return fail(vec.CodeEncoding, "the bytes %s are not text in %s; name the encoding that they have", r.show(0), r.strOr(1, "utf-8"))
	}
	return r.setStr(decoded)
}
