/* Built twice: as a library, and with -DPROGRAM as a program that takes the library's variable over. */
extern int level;
int report(void);

#ifdef PROGRAM
int main(void)
{
	level = 8;
	return report() - 8;
}
#else
int level = 1;

int report(void)
{
	return level;
}
#endif
