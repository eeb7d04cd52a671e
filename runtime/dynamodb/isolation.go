package dynamodb

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// isolationTag sets how Alternator orders a table's writes. The driver mixes plain and conditional
// writes of one item, which only the value "always" keeps from overtaking each other.
const isolationTag = "system:write_isolation"

func isolationTags() []types.Tag {
	return []types.Tag{{Key: aws.String(isolationTag), Value: aws.String("always")}}
}

// isolation returns the tag's value, or "" if the table has none and so follows the server's setting.
func (t *table) isolation(ctx context.Context, live *types.TableDescription) (string, error) {
	out, err := t.client.ListTagsOfResource(ctx, &dynamodb.ListTagsOfResourceInput{ResourceArn: live.TableArn})
	if err != nil {
		return "", t.classify(ctx, err, "")
	}
	for _, tag := range out.Tags { // Alternator lists them all at once.
		if aws.ToString(tag.Key) == isolationTag {
			return aws.ToString(tag.Value), nil
		}
	}
	return "", nil
}

// isolationTask tags a table that has no such tag. Changing a value that somebody chose is left to Verify.
func (t *table) isolationTask(ctx context.Context, live *types.TableDescription) (task, error) {
	if !t.alternator || live.TableArn == nil {
		return task{}, nil
	}
	if value, err := t.isolation(ctx, live); err != nil || value != "" {
		return task{}, err
	}
	return task{"tag the table with " + isolationTag, func(ctx context.Context) error {
		_, err := t.client.TagResource(ctx, &dynamodb.TagResourceInput{ResourceArn: live.TableArn, Tags: isolationTags()})
		return err
	}}, nil
}

// isolationDifference says nothing of a table without the tag, since the server's setting cannot be seen.
func (t *table) isolationDifference(ctx context.Context, live *types.TableDescription) (string, error) {
	if !t.alternator || live.TableArn == nil {
		return "", nil
	}
	value, err := t.isolation(ctx, live)
	if err != nil || value == "" || strings.HasPrefix(value, "a") { // It is also spelt a and always_use_lwt.
		return "", err
	}
	return fmt.Sprintf("the table's write isolation is %s, under which writes are refused or can be lost; "+
		"run: aws dynamodb tag-resource --endpoint-url URL --resource-arn %s --tags Key=%s,Value=always", value, *live.TableArn, isolationTag), nil
}
