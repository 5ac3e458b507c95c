# 아래 값을 모두 병원에 맞게 고친 뒤 `wardphone check`를 실행하세요.
name: 우리 병원
language: ko
country: KR
zone: Asia/Seoul
emergency_number: 119
crisis_line: 109

# `numbers`에 없는 번호로 온 전화를 받는 플로입니다.
default_flow: main

# directory.csv의 id입니다. 두 곳 모두 24시간 전화를 받아야 합니다.
targets:
  operator: operator
  emergency: emergency

office_hours: office
hours:
  office:
    mon-fri: 09:00-18:00
