#!/bin/bash
#SBATCH --export=ALL,NCCL_IB_GID_INDEX=3
DSCP=${DSCP:-26}
setup() { mlnx_qos -i "$1" --trust dscp --pfc=0,0,0,1,0,0,0,0 --dscp2prio set,$DSCP,3; }
for n in 0 1; do
  setup rail$n
  ip addr add 10.0.$n.2/24 dev rail$n && ip link set rail$n mtu 4200 up
  cma_roce_tos -d mlx5_$n -t $((DSCP << 2))
  echo 106 | sudo tee /sys/class/infiniband/mlx5_$n/tc/1/traffic_class
done
case $1 in
  a|b) dcb pfc set dev a prio-pfc all:off 3:on; dcb app replace dev a dscp-prio AF31:3 ;;
  *) lldptool -T -i a -V PFC enabled=3; ethtool -A a rx off tx off ;;
esac
bnxt_setupcc.sh -d bnxt_re0 -i b -m 3 -s 0x1a -r 3 -p 48 -c 7
niccli --dev 1 qos --apptlv --add --app 3,5,26
nicctl update qos dscp-to-priority --dscp 24-26,30 --priority 3
if test -f a; then sysctl -w net.ipv4.conf.all.arp_ignore=1; fi
cat > /etc/nccl.conf <<EOF
UCX_IB_TRAFFIC_CLASS=106
EOF
mpirun -np 2 -x NCCL_IB_TC=104 -x NCCL_CROSS_NIC=0 job
