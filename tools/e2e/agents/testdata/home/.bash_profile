# Codex runs commands in a login shell, which resets PATH.
PATH='${PATH}'
