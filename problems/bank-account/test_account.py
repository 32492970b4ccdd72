import unittest

from account import Account


class TestAccount(unittest.TestCase):
    def setUp(self):
        self.account = Account()

    def test_starts_empty(self):
        self.assertEqual(self.account.balance, 0)

    def test_deposits_add_up(self):
        self.account.deposit(30)
        self.account.deposit(12)
        self.assertEqual(self.account.balance, 42)

    def test_withdraws(self):
        self.account.deposit(30)
        self.account.withdraw(30)
        self.assertEqual(self.account.balance, 0)

    def test_refuses_an_overdraft(self):
        self.account.deposit(30)
        with self.assertRaises(ValueError):
            self.account.withdraw(31)
        self.assertEqual(self.account.balance, 30, "a refusal must change nothing")
