# 500 parameters, 20 at a time. Three of them fail the first time.
#
#   berth apply examples/sweep.yaml --wait
#   berth status sweep --state failed
#   berth logs sweep --instance 17
#   berth retry sweep --wait            # runs just those three again
name: sweep
instances: 500
maxRunning: 20
resources: {cpu: 50m}
command: |
  rate="0.$(printf %04d $((BERTH_INSTANCE + 1)))"
  case $BERTH_INSTANCE in
    17 | 230 | 404)
      # Stands in for a passing fault. The marker tells the second try from the first.
      marker="${TMPDIR:-/tmp}/berth-sweep-$BERTH_INSTANCE"
      if mkdir "$marker" 2>/dev/null; then echo "rate $rate diverged" >&2; exit 1; fi
      rmdir "$marker"
  esac
  echo "rate $rate converged"
