# The demo hospital. It is fictional, and so is every person, address and number in this folder.
name: Maple Valley Hospital
language: en
country: US
zone: America/New_York
emergency_number: 911
crisis_line: 988

# Which flow answers each dialled number. Other numbers are refused, unless default_flow names one.
numbers:
  main: main
  7000: main
  appointments: appointments
  visiting: visiting
  hold: hold
  converse: converse

# Ids from directory.csv.
targets:
  operator: operator
  emergency: emergency
  crisis: crisis
  nurse: nurse

office_hours: clinic
hours:
  clinic:
    mon-fri: 08:00-17:00
  extended:
    mon-fri: 07:00-20:00
    sat: 09:00-13:00

holidays:
  open_on:
    - Martin Luther King Jr. Day
    - Washington's Birthday
    - Juneteenth National Independence Day
    - Columbus Day
    - Veterans Day

scheduler: embedded

pronunciations:
  Nguyen: Win
  Okafor: Oh-kah-for
