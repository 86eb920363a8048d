#!/bin/sh
# Stands in for the systems' programs. Records each call, and keeps trust and registry as files in $SYSTEM.
PATH=/usr/bin:/bin
program=${0##*/}
(IFS='	'; printf '%s\t%s\n' "$program" "$*") >>"$SYSTEM/calls"

for argument; do
  if [ "$argument" = "$REFUSE" ]; then echo 'The user said no.' >&2; exit 1; fi
done

thumbprint() { sed '/-----/d' "$1" | tr -d '\r\n' | base64 -d | "$(command -v sha1sum || command -v shasum)" | cut -c1-40 | tr a-f A-F; }
trust() { cp "$1" "$SYSTEM/trusted/$(thumbprint "$1")"; }
named() { for file in "$SYSTEM"/trusted/*; do [ -f "$file" ] && sed '/-----/d' "$file" | tr -d '\r\n' | base64 -d | grep -qaF "$1" && echo "$file"; done | grep .; }

case "$program $*" in
  'certutil.exe -user -addstore Root '*) trust "$4" ;;
  'certutil.exe -user -store Root '*) test -f "$SYSTEM/trusted/$4" ;;
  'certutil.exe -user -delstore Root '*) rm "$SYSTEM/trusted/$4" ;;
  'security add-trusted-cert '*) trust "$6" ;;
  'security verify-cert '*) test -f "$SYSTEM/trusted/$(thumbprint "$3")" ;;
  'security find-certificate '*) named "$3" ;;
  'security delete-certificate '*) rm "$SYSTEM/trusted/$3" ;;
  'certutil -d '*' -A '*) trust "$9" ;;
  'certutil -d '*' -L '*) named "$5" ;;
  'certutil -d '*' -D '*) rm "$(named "$5")" ;;
  'reg.exe add '*) printf %s "$8" >"$SYSTEM/registry/$4" ;;
  'reg.exe query '*) test -f "$SYSTEM/registry/$4" ;;
  'reg.exe delete '*) rm "$SYSTEM/registry/$4" ;;
  'reg.exe export '*)
    for value in "$SYSTEM"/registry/*; do
      printf '"%s"="%s"\r\n' "${value##*/}" "$(sed 's/\\/\\\\/g' "$value")"
    done | iconv -f UTF-8 -t UTF-16LE >"$3" ;;
  'schtasks.exe /Create '*) cp "$5" "$SYSTEM/task.xml" ;;
  'schtasks.exe '* | 'launchctl '* | 'systemctl --user '*) ;;
  *) echo "unexpected call: $program $*" >&2; exit 64 ;;
esac
