package mcp

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// The protocol forbids an answer to a cancelled request, and the SDK answers every request.
// So markCancelled makes that answer an error with this code, and dropCancelled leaves it unsent.
const codeCancelled = -32800

func markCancelled(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		if ctx.Err() != nil {
			return nil, &jsonrpc.Error{Code: codeCancelled, Message: "the request was cancelled"}
		}
		return result, err
	}
}

// dropCancelled is the server's output, to which the SDK writes one message at a time.
type dropCancelled struct{ io.WriteCloser }

func (w dropCancelled) Write(message []byte) (int, error) {
	if gjson.GetBytes(message, "error.code").Int() == codeCancelled {
		return len(message), nil
	}
	return w.WriteCloser.Write(message)
}
