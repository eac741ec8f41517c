# dollars CENTS prints money: 1250 is $12.50.
dollars() {
  cents=$1
  whole=$((cents / 100))
  part=$((cents % 100))
  printf '$%d.%d\n' "$whole" "$part"
}
