. ./price.sh

failed=0
expect() {
  got=$(dollars "$2")
  if [ "$got" != "$3" ]; then
    echo "not ok - $1: got $got, want $3"
    failed=1
  fi
}

expect 'a price' 1250 '$12.50'
expect 'few cents' 1205 '$12.05'
expect 'a refund' -250 '-$2.50'
[ $failed = 0 ] && echo "ok - 3 prices"
