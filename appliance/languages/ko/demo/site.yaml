# The Korean demo hospital. It is fictional, and so is every person, address and number in this folder.
name: 가온누리병원
language: ko
country: KR
zone: Asia/Seoul
emergency_number: 119
crisis_line: 109

# A caller may ask for these, press the key, or dial a number that answers in one.
languages:
  ko:
    key: 8
  en:
    key: 9
    numbers: [7001]

stock_flows: true
numbers:
  main: main
  7000: main
  7001: main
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
    mon-fri: 09:00-18:00
  extended:
    mon-fri: 08:00-20:00
    sat: 09:00-13:00

scheduler: embedded
