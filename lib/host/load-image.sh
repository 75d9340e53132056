# Loads $IMAGE into the kind cluster $NAME. `kind load docker-image` fails where Docker holds only
# one platform of an image that lists several, as Docker 29 does, so this saves that platform alone.
set -eu
archive=$(mktemp)
trap 'rm -f "$archive"' EXIT
# Docker before 28 has no --platform, and an image may have been built for another.
docker save --platform="$PLATFORM" --output="$archive" "$IMAGE" 2>/dev/null ||
  docker save --output="$archive" "$IMAGE"
"$KIND" load image-archive --name "$NAME" "$archive"
