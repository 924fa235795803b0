/* Charges two orders and logs nothing. One of them takes money away. */

struct customer {
	const char *name;
	double discount;
};

struct order {
	struct customer *customer;
	int quantity;
};

long revenue;
static volatile long last_bill;

static void send_bill(const char *name, long amount)
{
	last_bill = amount + name[0];
}

__attribute__((noinline)) long charge(const struct order *order, int price)
{
	long total = (long)order->quantity * price;
	total -= (long)((double)total * order->customer->discount);
	send_bill(order->customer->name, total);
	revenue += total;
	return total;
}

int main(void)
{
	struct customer ada = { "Ada", 0.25 }, ben = { "Ben", 0 };
	struct order orders[] = { { &ada, 4 }, { &ben, -1 } };
	for (int i = 0; i < 2; i++)
		charge(&orders[i], 100 + 50 * i);
	return 0;
}
